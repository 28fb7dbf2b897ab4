import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Loading } from "./data.ts";
import { whole } from "./figures.ts";
import { Mark } from "./mark.tsx";

interface Parent {
  children?: ComponentChildren;
}

interface CardProps extends Parent {
  title: string;
  aside?: ComponentChildren;
  /** Whether it comes before the others where two columns become one. */
  early?: boolean;
}

export const Card = ({ title, aside, early, children }: CardProps): VNode => (
  <section class={early ? "card early" : "card"}>
    <header>
      <h2>{title}</h2>
      {aside && <div class="aside">{aside}</div>}
    </header>
    {children}
  </section>
);

export const Empty = ({ title, command, children }: Parent & { title: string; command?: string }): VNode => (
  <div class="empty">
    <h2>{title}</h2>
    <p>{children}</p>
    {command && <Command text={command} />}
  </div>
);

export const Problem = ({ children }: Parent): VNode => (
  <p class="problem" role="alert">
    <Mark tone="bad" />
    <span>{children}</span>
  </p>
);

export function Loaded<T>({ from, children }: { from: Loading<T>; children: (value: T) => ComponentChildren }): VNode {
  if (from.value !== undefined) return <>{children(from.value)}</>;
  if (from.error) return <Problem>{from.error}</Problem>;
  return (
    <div class="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

/** Something that may be larger than its box, and so must be reachable by keyboard. */
export const Scroll = ({ label, kind = "", children }: Parent & { label: string; kind?: string }): VNode => (
  // biome-ignore lint/a11y: a box that scrolls has to take the focus, and no element means that
  <div class={`scroll ${kind}`} tabIndex={0} role="group" aria-label={label}>
    {children}
  </div>
);

/** Its content is made, and so loaded, only once it is opened. */
export function Fold(
  props: Parent & { head: ComponentChildren; open?: boolean; kind?: string; sought?: boolean },
): VNode {
  const [open, setOpen] = useState(Boolean(props.open || props.sought));
  const element = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    if (props.sought) element.current?.querySelector("summary")?.focus();
    if (props.sought) element.current?.scrollIntoView();
  }, [props.sought]);
  return (
    <details ref={element} class={props.kind} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.head}</summary>
      {open && props.children}
    </details>
  );
}

/** The first few of a list, and a button for the rest. */
export function useSome<T>(items: readonly T[], most: number): [shown: readonly T[], more: VNode | undefined] {
  const [all, setAll] = useState(false);
  if (items.length <= most + 1) return [items, undefined];
  const more = (
    <button type="button" class="more" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${whole(items.length)}`}
    </button>
  );
  return [all ? items : items.slice(0, most), more];
}

export function Command({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <div class="command">
      <code>{text}</code>
      <button type="button" onClick={copy} aria-label={`${copied ? "Copied" : "Copy"} ${text}`}>
        {copied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}

/** One of slipway's own sentences, in which backticks mark code and nothing else is markup. */
export const Sentence = ({ text }: { text: string }): VNode => (
  <>{text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</>
);
