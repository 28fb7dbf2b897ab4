import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { messageOf } from "../../domain/errors.ts";
import type { Action } from "../resources.ts";
import { act } from "./data.ts";

export interface Acting {
  /** The action that is under way. */
  busy?: Action["kind"];
  error?: string;
  /** False while another is under way, or the board is out of reach. */
  ready: boolean;
  start(action: Action): void;
}

export function useActing(run: string, connected: boolean): Acting {
  const [state, setState] = useState<Pick<Acting, "busy" | "error">>({});
  return {
    ...state,
    ready: connected && !state.busy,
    start(action) {
      setState({ busy: action.kind });
      act(run, action).then(
        () => setState({}),
        (error) => setState({ error: messageOf(error) }),
      );
    },
  };
}

/** A button that asks once more, and says what will follow. */
export function Confirm(props: { label: string; acting: Acting; action: Action; children: ComponentChildren }): VNode {
  const { label, acting, action } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const confirm = (): void => {
    dialog.current?.close();
    acting.start(action);
  };
  return (
    <>
      <button type="button" class="button" disabled={!acting.ready} onClick={() => dialog.current?.showModal()}>
        {acting.busy === action.kind ? "Stopping…" : `${label}…`}
      </button>
      <dialog ref={dialog} aria-label={`${label} this run?`}>
        <h2>{label} this run?</h2>
        <p>{props.children}</p>
        <div class="buttons">
          <button type="button" class="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="button" class="button danger" onClick={confirm}>
            {label}
          </button>
        </div>
      </dialog>
    </>
  );
}
