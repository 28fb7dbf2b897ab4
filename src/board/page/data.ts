import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../domain/errors.ts";
import { type Action, type Kind, keyOf, type Report, type Resources, type RunView } from "../resources.ts";

const RETRY_MS = 2000;

/** Marks that reorder a line are spelled out, so that text reads as a program will read it. */
const parse = <T>(json: string): T =>
  JSON.parse(json.replace(/[\u202A-\u202E\u2066-\u2069]/g, (mark) => `‹U+${mark.charCodeAt(0).toString(16)}›`));

/** The run that this file holds, or null on a live board. */
export const report = parse<Report | null>(document.getElementById("report")?.textContent ?? "null");

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The board has gone, or another has taken its port. */
class Disconnected extends Error {}

async function ask<T>(path: string, query: Record<string, string>, init?: RequestInit): Promise<T> {
  const gone = (): never => {
    throw new Disconnected("The board can't be reached.");
  };
  const response = await fetch(`/api/${path}?${new URLSearchParams({ ...query, token })}`, init).catch(gone);
  const text = await response.text().catch(gone);
  if (response.status === 401) gone();
  if (!response.ok) throw new Error(text);
  return parse(text);
}

export const act = (run: string, action: Action): Promise<void> =>
  ask("act", { run }, { method: "POST", body: JSON.stringify(action) });

export interface Loading<T> {
  value?: T;
  error?: string;
  disconnected?: boolean;
}

function held<K extends Kind>({ resources }: Report, kind: K, name?: string): Loading<Resources[K]> {
  const value = resources[keyOf(kind, name)] as Resources[K] | undefined;
  return value === undefined ? { error: "This report doesn't hold it: it was missing, or too large." } : { value };
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Keeps a value up to date. The board holds back its answer about a run until that run changes. */
export function useLive<K extends "runs" | "run">(kind: K, run = ""): Loading<Resources[K]> {
  const [state, setState] = useState<Loading<Resources[K]>>({});
  useLayoutEffect(() => {
    if (report) return;
    const left = new AbortController();
    void (async () => {
      for (let after = ""; !left.signal.aborted;) {
        try {
          const value = await ask<Resources[K]>(kind, { run, after }, { signal: left.signal });
          setState({ value });
          // A browser keeps only six requests open to one address, so a tab in the background holds none.
          after = "version" in value && !document.hidden ? (value.version as string) : "";
        } catch (error) {
          if (left.signal.aborted) return;
          setState(({ value }) => ({ value, error: messageOf(error), disconnected: error instanceof Disconnected }));
          after = "";
        }
        if (!after) await pause(RETRY_MS);
      }
    })();
    return () => left.abort();
  }, [kind, run]);
  return report ? held(report, kind) : state;
}

export const CurrentRun = createContext(undefined as unknown as RunView);

export const useRun = (): RunView => useContext(CurrentRun);

/** Something of the current run. It is asked for again when `stamp` changes, one request at a time. */
export function useResource<K extends Kind>(kind: K, name = "", stamp: unknown = ""): Loading<Resources[K]> {
  const { run } = useRun();
  const [state, setState] = useState<Loading<Resources[K]> & { name?: string }>({});
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    if (report) return;
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      await ask<Resources[K]>(kind, { run, name }).then(
        (value) => setState({ name, value }),
        (error) =>
          setState((old) => ({ name, value: old.name === name ? old.value : undefined, error: messageOf(error) })),
      );
    });
    return () => {
      wanted = false;
    };
  }, [kind, run, name, stamp]);
  if (report) return held(report, kind, name);
  return state.name === name ? state : {};
}

/** Changes whenever the run's latest tree may have. */
export const treeStamp = ({ done, status, gates }: RunView): string =>
  `${done} ${status} ${gates[0]?.tree} ${gates[1]?.tree}`;

export const useFiles = (): Loading<Resources["files"]> => useResource("files", "", treeStamp(useRun()));
