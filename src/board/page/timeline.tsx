import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { count, duration } from "../../domain/wording.ts";
import type { Lane, Span, TimeView } from "../resources.ts";
import { useRun } from "./data.ts";
import { percent, whole } from "./figures.ts";
import { Card } from "./layout.tsx";
import { href } from "./route.ts";

/** More named lanes than this hide the shape of a run, so they start as one picture. */
const MOST_LANES = 40;
const KINDS = { model: "Model", checking: "Checks", waiting: "Waiting" };
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

function ticksOf(seconds: number): [at: number, label: string][] {
  const step = STEPS.find((one) => seconds / one <= 5) ?? Math.ceil(seconds / 5 / 3600) * 3600;
  const [unit, name] = step >= 3600 ? [3600, "h"] : step >= 60 ? [60, "min"] : [1, "s"];
  return Array.from({ length: Math.ceil((seconds * 0.88) / step) }, (_, i) => [
    i * step,
    `${(i * step) / unit} ${name}`,
  ]);
}

const across = (from: number, to: number, seconds: number): Record<string, string> => ({
  left: `${(100 * from) / seconds}%`,
  width: `${(100 * (to - from)) / seconds}%`,
});

/** Every lane as a thin line. */
const Overview = ({ lanes, seconds }: { lanes: Lane[]; seconds: number }): VNode => (
  <div class="lane overview">
    <span class="muted">A line for each agent</span>
    <div class="lines" role="img" aria-label={`The work of ${count(lanes.length, "agent")}`}>
      {lanes.flatMap(({ role, task = "", spans }, row) =>
        spans.map(({ kind, from, to }, i) => (
          <b
            key={`${row} ${i}`}
            class={kind}
            title={`${role} ${task}`}
            style={{
              ...across(from, to, seconds),
              top: `${(100 * row) / lanes.length}%`,
              height: `${80 / lanes.length}%`,
            }}
          />
        )),
      )}
    </div>
  </div>
);

function Track(props: { spans: (Span & { name?: string })[]; seconds: number; children: ComponentChildren }): VNode {
  const { spans, seconds } = props;
  const sum = (kind: string): number =>
    spans.reduce((all, span) => all + (span.kind === kind ? span.to - span.from : 0), 0);
  const said = Object.entries(KINDS).flatMap(([kind, word]) => (sum(kind) ? `${word} ${duration(sum(kind))}` : []));
  return (
    <div class="lane">
      <span class="who">{props.children}</span>
      <div class="track" role="img" aria-label={said.join(", ") || "No time yet"}>
        {spans.map(({ kind, from, to, name }, i) => (
          <i
            key={i}
            class={kind}
            title={`${name ?? KINDS[kind]}: ${duration(to - from)}`}
            style={across(from, to, seconds)}
          />
        ))}
      </div>
    </div>
  );
}

export function Timeline({ seconds: total, lanes, path }: TimeView): VNode {
  const { run, rows } = useRun();
  const [named, setNamed] = useState(false);
  const many = lanes.length > MOST_LANES;
  const shown = many && !named ? [] : lanes;
  const seconds = total || 1;
  const own = path.reduce((sum, { kind, from, to }) => sum + (kind === "model" ? 0 : to - from), 0);
  const ids = new Set(rows.map(({ id }) => id));
  return (
    <Card title="Timeline" aside={`${duration(total)} · ${count(lanes.length, "agent")}`}>
      <div class="timeline">
        <div class="lane axis" aria-hidden="true">
          <span />
          <div class="track">
            {ticksOf(seconds).map(([at, label]) => (
              <span key={at} style={{ left: `${(100 * at) / seconds}%` }}>
                {label}
              </span>
            ))}
          </div>
        </div>
        <Track spans={path} seconds={seconds}>
          <strong>Critical path</strong>
        </Track>
        {many && !named && <Overview lanes={lanes} seconds={seconds} />}
        {shown.map(({ role, task = "", model, spans }, i) => (
          <Track key={i} spans={spans} seconds={seconds}>
            <span class={role === "builder" && ids.has(task) ? "capital wide" : "capital"}>{role} </span>
            {ids.has(task) && <a href={href(run, "tasks", task)}>{task}</a>}{" "}
            <span class="muted small wide">{model}</span>
          </Track>
        ))}
      </div>
      {many && (
        <button type="button" class="more" aria-expanded={named} onClick={() => setNamed(!named)}>
          {named ? "Show them as one picture" : `Name all ${whole(lanes.length)}`}
        </button>
      )}
      <div class="legend">
        {Object.entries(KINDS).map(([kind, word]) => (
          <span key={kind} class="cells">
            <i class={kind} />
            {word}
          </span>
        ))}
        <span>slipway's checks, installs and git are {percent(own / seconds)} of the critical path.</span>
      </div>
    </Card>
  );
}
