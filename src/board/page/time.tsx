import type { ComponentChildren, VNode } from "preact";
import { tokenCount } from "../../domain/prices.ts";
import { count, dollars, duration } from "../../domain/wording.ts";
import { compact, cost, type NamedSpend, price } from "../../journal/spend.ts";
import type { Span, TimeView } from "../resources.ts";
import { useResource, useRun } from "./data.ts";
import { percent } from "./figures.ts";
import { Card, Empty, Loaded, useSome } from "./layout.tsx";
import { href } from "./route.ts";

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
            style={{ left: `${(100 * from) / seconds}%`, width: `${(100 * (to - from)) / seconds}%` }}
          />
        ))}
      </div>
    </div>
  );
}

function Timeline({ seconds: total, lanes, path }: TimeView): VNode {
  const { run, rows } = useRun();
  const [shown, more] = useSome(lanes, 40);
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
        {shown.map(({ role, task = "", model, spans }, i) => (
          <Track key={i} spans={spans} seconds={seconds}>
            <span class={role === "builder" && ids.has(task) ? "capital wide" : "capital"}>{role} </span>
            {ids.has(task) && <a href={href(run, "tasks", task)}>{task}</a>}{" "}
            <span class="muted small wide">{model}</span>
          </Track>
        ))}
      </div>
      {more}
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

const Meter = ({ share }: { share: number }): VNode => (
  <div class="meter" aria-hidden="true">
    <i style={{ width: `${100 * Math.min(1, share)}%` }} />
  </div>
);

function Spending({ by, rows }: { by: string; rows: NamedSpend[] }): VNode {
  const { spend } = useRun();
  const amount = (one: typeof spend): number => (spend.unpricedTokens ? tokenCount(one.tokens) : (one.usd ?? 0));
  return (
    <Card title={`By ${by.toLowerCase()}`}>
      <table>
        <thead>
          <tr>
            <th>{by}</th>
            <th class="figure wide">Jobs</th>
            <th class="figure">Time</th>
            <th class="figure">Cached</th>
            <th class="figure">Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.name}>
              <td class="share">
                {row.name}
                {amount(row) > 0 && <Meter share={amount(row) / amount(spend)} />}
              </td>
              <td class="figure wide">{row.jobs}</td>
              <td class="figure">{duration(row.seconds)}</td>
              <td class="figure">{row.cacheHitRate === null ? "unknown" : percent(row.cacheHitRate)}</td>
              <td class="figure">{cost(row) ?? "unknown"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function Gauges({ roles }: TimeView): VNode {
  const { spend, budget, charged, notional } = useRun();
  const { cacheHitRate, tokens, unpricedTokens } = spend;
  const spent = cost(spend);
  const silent = roles.filter((role) => !cost(role)).map(({ name }) => name);
  const remarks = [
    !spent && "The agent has reported no spend, so there is nothing to set against the budget.",
    unpricedTokens > 0 && `Tokens that came with no dollars count at top prices, which makes up to ${price(charged)}.`,
    spent && `${unpricedTokens ? "At least " : ""}${dollars(Math.max(0, budget - charged))} is left.`,
    spent && silent.length > 0 && `Nothing is reported for: ${silent.join(", ")}.`,
    notional && "You are on a subscription, so these dollars are notional.",
  ];
  return (
    <div class="columns even">
      <Card title="Spend">
        <div class="body gauge">
          <p>
            <strong>{spent ?? "Not reported"}</strong>{" "}
            {spent && <span class="muted">against a budget of {dollars(budget)}</span>}
          </p>
          {spent && <Meter share={charged / budget} />}
          <p class="muted small">{remarks.filter(Boolean).join(" ")}</p>
        </div>
      </Card>
      <Card title="Cache">
        <div class="body gauge">
          <p>
            <strong>{cacheHitRate === null ? "Not reported" : percent(cacheHitRate)}</strong>{" "}
            {cacheHitRate !== null && <span class="muted">of input tokens were cached</span>}
          </p>
          {cacheHitRate !== null && <Meter share={cacheHitRate} />}
          <p class="muted small">
            {cacheHitRate === null
              ? "The agent reports no tokens."
              : `${compact(tokenCount(tokens) - tokens.output)} tokens in, ${compact(tokens.output)} out`}
          </p>
        </div>
      </Card>
    </div>
  );
}

export function Time(): VNode {
  const { version, seconds } = useRun();
  return (
    <Loaded from={useResource("time", "", `${version} ${seconds}`)}>
      {(time) =>
        time.lanes.length ? (
          <div class="stack">
            <Gauges {...time} />
            <Timeline {...time} />
            <div class="columns even">
              <Spending by="Role" rows={time.roles} />
              <Spending by="Model" rows={time.models} />
            </div>
          </div>
        ) : (
          <Empty title="No agent has started">Time and cost appear here with the first job.</Empty>
        )
      }
    </Loaded>
  );
}
