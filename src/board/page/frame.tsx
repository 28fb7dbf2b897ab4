import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type Loading, report } from "./data.ts";
import { date } from "./figures.ts";
import { Problem } from "./layout.tsx";
import { Mark } from "./mark.tsx";
import { href } from "./route.ts";

/** The bar along the top, and word of a lost connection. */
export function Frame(props: {
  title: string;
  live: Loading<unknown>;
  run?: string;
  children: ComponentChildren;
}): VNode {
  const { title, live, run } = props;
  useEffect(() => {
    document.title = `${title} · slipway`;
  }, [title]);
  return (
    <div class={live.disconnected || report ? "still" : ""}>
      <header class="bar">
        <span class="brand">
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <rect width="24" height="24" rx="6" />
            <path d="M5 18h14M6 8l12 7" />
          </svg>
          slipway
        </span>
        <nav aria-label="Place">
          {!report && <a href={href()}>Runs</a>}
          {run && <span>{run}</span>}
        </nav>
        <span class={`link ${report ? "wide" : live.disconnected ? "off" : "on"}`}>
          {report ? `Report of ${date(report.madeAt)}` : live.disconnected ? "Disconnected" : "Live"}
        </span>
      </header>
      <main>
        {live.disconnected && (
          <p class="banner" role="alert">
            <Mark tone="warn" />
            <span>
              <strong>The board can't be reached, so this may be out of date.</strong> Runs go on without it. If it was
              closed, run <code>slipway board</code> and open its new address.
            </span>
          </p>
        )}
        {live.value !== undefined && live.error && !live.disconnected && <Problem>{live.error}</Problem>}
        {props.children}
      </main>
    </div>
  );
}
