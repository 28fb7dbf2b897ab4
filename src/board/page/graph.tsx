import { Graph, layout } from "@dagrejs/dagre";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count } from "../../domain/wording.ts";
import type { TaskRow } from "../resources.ts";
import { useRun } from "./data.ts";
import { whole } from "./figures.ts";
import { Card, Scroll, useSome } from "./layout.tsx";
import { Mark, taskSign } from "./mark.tsx";
import { href } from "./route.ts";

/** Nobody can follow the arrows between more tasks than this, so a larger plan is shown stage by stage. */
const MOST_NODES = 30;
const MOST_NAMED = 6;
const NODE = { width: 184, height: 56 };

interface Point {
  x: number;
  y: number;
}

function arrange(rows: readonly TaskRow[]): Graph {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 56, marginx: 2, marginy: 2 });
  for (const { id } of rows) graph.setNode(`#${id}`, { ...NODE });
  for (const { id, needs } of rows) for (const from of needs) graph.setEdge(`#${from}`, `#${id}`, {});
  layout(graph);
  return graph;
}

/** From one box's right side to the next one's left, through the points that keep it clear of the boxes between. */
function curve(from: Point, through: readonly Point[], to: Point): string {
  const side = ({ x, y }: Point, by: number): Point => ({ x: x + (by * NODE.width) / 2, y });
  const lanes = through.slice(1, -1).filter((_, i) => i % 2);
  const points = [side(from, 1), ...lanes.flatMap((point) => [side(point, -1), side(point, 1)]), side(to, -1)];
  const path = points.map(({ x, y }, i) => {
    const last = points[i - 1];
    return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return path.join("");
}

function Diagram(): VNode {
  const { rows, critical, run, status, stop } = useRun();
  const shape = JSON.stringify(rows.map(({ id, needs }) => [id, needs]));
  const graph = useMemo(() => arrange(rows), [shape]);
  const at = (id: string): Point => graph.node(`#${id}`);
  const { width, height } = graph.graph();
  return (
    <Scroll label="Task graph" kind="canvas">
      <div class="diagram" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {rows.flatMap(({ id, needs, waits }) =>
            needs.map((from) => {
              const onPath = critical[critical.indexOf(id) - 1] === from;
              return (
                <g key={`${from} ${id}`} class={`edge ${onPath ? "critical" : ""}`}>
                  <path
                    class={waits.includes(from) ? "" : "loose"}
                    d={curve(at(from), graph.edge(`#${from}`, `#${id}`).points, at(id))}
                  />
                  <path d={`M${at(id).x - NODE.width / 2 - 6} ${at(id).y - 4}l5 4l-5 4`} />
                </g>
              );
            }),
          )}
        </svg>
        {rows.map(({ id, title, status: own }) => {
          const sign = taskSign(own, status);
          const box = { left: at(id).x - NODE.width / 2, top: at(id).y - NODE.height / 2, ...NODE };
          return (
            <a
              key={id}
              class={`node ${sign.tone}  ${critical.includes(id) ? "critical" : ""}`}
              style={Object.fromEntries(Object.entries(box).map(([name, size]) => [name, `${size}px`]))}
              href={href(run, "tasks", id)}
              title={title}
            >
              <Mark tone={sign.tone} />
              <strong>{id}</strong>
              <span class="muted small">{stop && own === "pending" ? title : sign.label}</span>
            </a>
          );
        })}
      </div>
    </Scroll>
  );
}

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
          <i class="idle critical" />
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
