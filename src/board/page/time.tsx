import type { VNode } from "preact";
import { tokenCount } from "../../domain/prices.ts";
import { dollars, duration } from "../../domain/wording.ts";
import { compact, cost, type NamedSpend, price } from "../../journal/spend.ts";
import type { TimeView } from "../resources.ts";
import { useResource, useRun } from "./data.ts";
import { percent } from "./figures.ts";
import { Card, Empty, Loaded } from "./layout.tsx";
import { Timeline } from "./timeline.tsx";

const Meter = ({ share }: { share: number }): VNode => (
  <div class="meter" aria-hidden="true">
    <i style={{ width: `${100 * Math.min(1, share)}%` }} />
  </div>
);

function Spending({ by, rows }: { by: string; rows: NamedSpend[] }): VNode {
  const { spend } = useRun();
  const [cached, priced] = [spend.cacheHitRate !== null, cost(spend) !== undefined];
  const amount = (one: typeof spend): number => (spend.unpricedTokens ? tokenCount(one.tokens) : (one.usd ?? 0));
  return (
    <Card title={`By ${by.toLowerCase()}`}>
      <table>
        <thead>
          <tr>
            <th>{by}</th>
            <th class="figure wide">Jobs</th>
            <th class="figure">Time</th>
            {cached && <th class="figure">Cached</th>}
            {priced && <th class="figure">Cost</th>}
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
              {cached && <td class="figure">{row.cacheHitRate === null ? "unknown" : percent(row.cacheHitRate)}</td>}
              {priced && <td class="figure">{cost(row) ?? "unknown"}</td>}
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
