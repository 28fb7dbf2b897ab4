import type { VNode } from "preact";
import { count } from "../../domain/wording.ts";
import type { TaskRow } from "../resources.ts";
import { useRun } from "./data.ts";
import { Diagram } from "./diagram.tsx";
import { whole } from "./figures.ts";
import { Card, useSome } from "./layout.tsx";
import { taskSign } from "./mark.tsx";
import { href } from "./route.ts";

/** Nobody can follow the arrows between more tasks than this, so a larger plan is shown stage by stage. */
const MOST_NODES = 30;
const MOST_NAMED = 6;

function Stages(): VNode {
  const { rows, critical, run, status } = useRun();
  const stages: TaskRow[][] = [];
  for (const row of rows) stages[row.stage] = [...(stages[row.stage] ?? []), row];
  const [shown, more] = useSome(stages, 16);
  const onPath = new Set(critical);
  return (
    <>
      <ol class="stages">
        {shown.map((stage, i) => (
          <li key={i}>
            <span class="muted small">Stage {i + 1}</span>
            {/* The table of tasks has the same links, at a size for fingers and in an order for keyboards. */}
            <div class="cells" role="img" aria-label={count(stage.length, "task")}>
              {stage.map(({ id, status: own }) => {
                const { tone, label } = taskSign(own, status);
                return (
                  // biome-ignore lint/a11y: a shortcut for the pointer, as above
                  <i
                    key={id}
                    class={`${tone} ${onPath.has(id) ? "critical" : ""}`}
                    title={`${id}: ${label}`}
                    onClick={() => location.assign(href(run, "tasks", id))}
                  />
                );
              })}
            </div>
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}

function Legend(): VNode {
  const { rows, critical, status, run } = useRun();
  const tally = new Map<string, { tone: string; n: number }>();
  for (const row of rows) {
    const { tone, label } = taskSign(row.status, status);
    tally.set(label, { tone, n: (tally.get(label)?.n ?? 0) + 1 });
  }
  const large = rows.length > MOST_NODES;
  return (
    <div class="legend">
      {large &&
        [...tally].map(([label, { tone, n }]) => (
          <span key={label} class="cells">
            <i class={tone} />
            {whole(n)} {label.toLowerCase()}
          </span>
        ))}
      {critical.length > 0 && (
        <span class="cells">
          <i class={large ? "idle critical" : "rule"} />
          <span>
            Critical path:{" "}
            {critical.slice(0, MOST_NAMED).map((id, i) => [
              i ? " → " : "",
              <a key={id} href={href(run, "tasks", id)}>
                {id}
              </a>,
            ])}
            {critical.length > MOST_NAMED && ` and ${critical.length - MOST_NAMED} more`}
          </span>
        </span>
      )}
      {!large && rows.some(({ needs, waits }) => needs.length > waits.length) && (
        <span class="cells">
          <i class="dashes" />
          Built side by side, then checked together
        </span>
      )}
    </div>
  );
}

export function TaskGraph(): VNode {
  const { rows } = useRun();
  return (
    <Card title="Task graph" aside={count(rows.length, "task")}>
      {rows.length > MOST_NODES ? <Stages /> : <Diagram />}
      {rows.length > 1 && <Legend />}
    </Card>
  );
}
