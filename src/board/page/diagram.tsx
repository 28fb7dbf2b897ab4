import { Graph, layout } from "@dagrejs/dagre";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { TaskRow } from "../resources.ts";
import { useRun } from "./data.ts";
import { Scroll } from "./layout.tsx";
import { Mark, taskSign } from "./mark.tsx";
import { href } from "./route.ts";

const GUTTERS = 36;

/** A graph is always laid out from left to right. To run downwards, it is drawn with its two axes swapped. */
const WAYS = [
  { down: false, length: 176, breadth: 56, gap: 48 },
  { down: true, length: 52, breadth: 148, gap: 32 },
];

type Drawing = (typeof WAYS)[number] & { graph: Graph; width: number; height: number };

interface Point {
  x: number;
  y: number;
}

function arrange(rows: readonly TaskRow[], way: (typeof WAYS)[number]): Drawing {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: way.gap, marginx: 2, marginy: 2 });
  for (const { id } of rows) graph.setNode(`#${id}`, { width: way.length, height: way.breadth });
  for (const { id, needs } of rows) for (const from of needs) graph.setEdge(`#${from}`, `#${id}`, {});
  layout(graph);
  const { width, height } = graph.graph();
  return { ...way, graph, width: way.down ? height : width, height: way.down ? width : height };
}

/** From one box's end to the next one's start, through the points that keep it clear of the boxes between. */
function Arrow({
  drawing: { graph, length },
  from,
  to,
  kind,
}: {
  drawing: Drawing;
  from: string;
  to: string;
  kind: string;
}): VNode {
  const side = ({ x, y }: Point, by: number): Point => ({ x: x + (by * length) / 2, y });
  const through: Point[] = graph.edge(`#${from}`, `#${to}`).points;
  const lanes = through.slice(1, -1).filter((_, i) => i % 2);
  const tip = side(graph.node(`#${to}`), -1);
  const points = [
    side(graph.node(`#${from}`), 1),
    ...lanes.flatMap((one) => [side(one, -1), side(one, 1)]),
    { ...tip, x: tip.x - 7 },
  ];
  const curve = points.map(({ x, y }, i) => {
    const last = points[i - 1];
    return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return (
    <g class={`edge ${kind}`}>
      <path d={curve.join("")} />
      <path class="head" d={`M${tip.x - 7} ${tip.y}h6m-5 -4l5 4l-5 4`} />
    </g>
  );
}

function Box({ drawing: { graph, down, length, breadth }, row }: { drawing: Drawing; row: TaskRow }): VNode {
  const { critical, run, status, stop } = useRun();
  const sign = taskSign(row.status, status);
  const { x, y } = graph.node(`#${row.id}`);
  const [along, across] = [
    [x - length / 2, length],
    [y - breadth / 2, breadth],
  ].map((sizes) => sizes.map((size) => `${size}px`));
  const [[left, width] = [], [top, height] = []] = down ? [across, along] : [along, across];
  return (
    <a
      class={`node ${sign.tone} ${critical.includes(row.id) ? "critical" : ""}`}
      style={{ left, top, width, height }}
      href={href(run, "tasks", row.id)}
      title={row.title}
    >
      <Mark tone={sign.tone} />
      <strong>{row.id}</strong>
      <span class="muted small">{stop && row.status === "pending" ? row.title : sign.label}</span>
    </a>
  );
}

/** Boxes and arrows: across where that fits, or else whichever way is narrower. */
export function Diagram(): VNode {
  const { rows, critical } = useRun();
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(Infinity);
  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const measure = (): void => setRoom(element.clientWidth - GUTTERS);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  const shape = JSON.stringify(rows.map(({ id, needs }) => [id, needs]));
  const drawings = useMemo(() => WAYS.map((way) => arrange(rows, way)), [shape]);
  const drawing = drawings.reduce((first, other) => (first.width <= Math.max(room, other.width) ? first : other));
  const { width, height, down } = drawing;
  const arrows = rows
    .flatMap(({ id: to, needs, waits }) =>
      needs.map((from) => ({
        from,
        to,
        loose: !waits.includes(from),
        onPath: critical[critical.indexOf(to) - 1] === from,
      })),
    )
    // Where arrows meet, the critical one is on top.
    .sort((a, b) => Number(a.onPath) - Number(b.onPath));
  return (
    <div ref={frame}>
      <Scroll label="Task graph" kind="canvas">
        <div class="diagram" style={{ width: `${width}px`, height: `${height}px` }}>
          <svg width={width} height={height} aria-hidden="true">
            <g transform={down ? "matrix(0 1 1 0 0 0)" : undefined}>
              {arrows.map(({ from, to, loose, onPath }) => (
                <Arrow
                  key={`${from} ${to}`}
                  {...{ drawing, from, to }}
                  kind={`${loose ? "loose" : ""} ${onPath ? "critical" : ""}`}
                />
              ))}
            </g>
          </svg>
          {rows.map((row) => (
            <Box key={row.id} drawing={drawing} row={row} />
          ))}
        </div>
      </Scroll>
    </div>
  );
}
