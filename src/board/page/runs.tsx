import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { count, duration } from "../../domain/wording.ts";
import { cost } from "../../journal/spend.ts";
import type { Resources } from "../resources.ts";
import { useLive } from "./data.ts";
import { date } from "./figures.ts";
import { Frame } from "./frame.tsx";
import { Empty, Loaded, useSome } from "./layout.tsx";
import { Badge, runSign } from "./mark.tsx";
import { href } from "./route.ts";

function List({ repository, rows }: Resources["runs"]): VNode {
  const [shown, more] = useSome(rows, 50);
  return (
    <div class="stack">
      <header class="run">
        <h1>{repository}</h1>
        {rows.length > 0 && <p class="meta">{count(rows.length, "run")}, the latest first</p>}
      </header>
      {rows.length ? (
        <section class="card">
          <ul class="runs">
            {shown.map((row) => (
              <li key={row.run}>
                <a href={href(row.run)}>
                  <span>
                    <strong>{row.title}</strong>
                    <span class="muted small">
                      {[
                        date(row.startedAt),
                        row.tasks && count(row.tasks, "task"),
                        duration(row.seconds),
                        cost(row.spend),
                      ]
                        .filter(Boolean)
                        .join(" · ")}
                    </span>
                  </span>
                  <Badge {...runSign(row)} />
                </a>
              </li>
            ))}
          </ul>
          {more}
        </section>
      ) : (
        <Empty title="No run yet" command='slipway run "Add a --json flag"'>
          Start one in this repository, and it appears here.
        </Empty>
      )}
    </div>
  );
}

/** With `toLatest`, as when the board is first opened, it gives way to the latest run once there is one. */
export function Runs({ toLatest }: { toLatest: boolean }): VNode {
  const live = useLive("runs");
  const latest = toLatest && live.value?.rows[0]?.run;
  useEffect(() => {
    if (latest) location.replace(href(latest));
  }, [latest]);
  return (
    <Frame title="Runs" live={live}>
      <Loaded from={latest ? {} : live}>{(runs) => <List {...runs} />}</Loaded>
    </Frame>
  );
}
