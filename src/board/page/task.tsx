import type { ComponentChildren, VNode } from "preact";
import { duration } from "../../domain/wording.ts";
import type { Attempt, TaskRow, TaskView } from "../resources.ts";
import { useResource, useRun } from "./data.ts";
import { Diff } from "./diff.tsx";
import { Gates } from "./gates.tsx";
import { Card, Empty, Loaded, Sentence } from "./layout.tsx";
import { Badge, Mark, type Sign, taskSign } from "./mark.tsx";
import { Markdown } from "./markdown.tsx";
import { href } from "./route.ts";
import { AtWork } from "./summary.tsx";

function Attempts({ attempts, now }: { attempts: Attempt[]; now: Sign }): VNode {
  return (
    <Card title="Attempts" aside={attempts.length}>
      <ol class="items">
        {attempts.map(({ model, said, refused, strikes, verdicts }, i) => {
          const last = i === attempts.length - 1;
          const sign: Sign = refused
            ? { tone: "bad", label: "Sent back" }
            : last
              ? now
              : { tone: "note", label: "Handed in" };
          return (
            <li key={i} class="marked">
              <Mark tone={sign.tone} />
              <div>
                <p class="split">
                  <strong>
                    {i + 1}. {sign.label}
                  </strong>
                  <span class="muted small">{model}</span>
                </p>
                {said && <p class="text muted">The builder said: {said}</p>}
                {strikes.map((strike, n) => (
                  <p key={n} class="text muted">
                    An unusable reply: {strike}
                  </p>
                ))}
                {verdicts.length > 0 ? <Gates verdicts={verdicts} /> : refused && <p class="text">{refused}</p>}
              </div>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}

function Brief({ task, row }: { task: TaskView; row: TaskRow }): VNode {
  const { run } = useRun();
  const code = (texts: readonly string[]): VNode[] => texts.map((text) => <code key={text}>{text}</code>);
  const terms: [string, ComponentChildren[]][] = [
    ["Owns", code(task.owns)],
    ["Produces", code(task.produces.map(({ name, signature }) => signature ?? name))],
    ["Uses", code(task.consumes)],
    [
      "Builds on",
      row.needs.map((id) => (
        <a key={id} href={href(run, "tasks", id)}>
          {id}
        </a>
      )),
    ],
    ["Covers", code(task.covers)],
    ["Check", code(task.check ? [task.check] : [])],
    ["May rewrite", code(task.retests)],
  ];
  return (
    <Card title="Brief" early>
      <div class="body stack tight">
        {task.brief ? <Markdown text={task.brief} /> : <p class="muted">The planner is still writing it.</p>}
        <dl class="terms">
          {terms.flatMap(([term, values]) =>
            values.length ? [<dt key={term}>{term}</dt>, <dd key={`${term}:`}>{values}</dd>] : [],
          )}
        </dl>
      </div>
    </Card>
  );
}

export function Task({ id }: { id: string }): VNode {
  const { rows, run, status, version, working } = useRun();
  const loading = useResource("task", id, version);
  const row = rows.find((one) => one.id === id);
  if (!row) return <Empty title="There is no such task">The plan has no task named “{id}”.</Empty>;
  const sign = taskSign(row.status, status);
  const figures = [row.model, row.model && duration(row.seconds), row.cost];
  return (
    <div class="stack">
      <div class="heading">
        <p class="muted small">
          <a href={href(run, "tasks")}>Tasks</a> / {id}
        </p>
        <h2>{row.title}</h2>
        <p class="meta">
          <Badge {...sign} />
          <span>{figures.filter(Boolean).join(" · ")}</span>
        </p>
        {row.reason && (
          <p class="text">
            <Sentence text={row.status === "waiting" ? `It waits ${row.reason}.` : row.reason} />
          </p>
        )}
      </div>
      <Loaded from={loading}>
        {(task) => (
          <div class="columns">
            <div class="stack">
              {task.gates.length > 0 && (
                <Card title="Gates" aside={task.inherited && "from the run that this one amends"}>
                  <Gates verdicts={task.gates} opened />
                </Card>
              )}
              <Diff task={id} stamp={`${row.status} ${task.attempts.length} ${status}`} />
            </div>
            <div class="stack">
              <AtWork agents={working.filter((agent) => agent.task === id)} />
              <Brief task={task} row={row} />
              {task.risks.length > 0 && (
                <Card title="Risks that its builder named">
                  <ul class="items">
                    {task.risks.map((risk) => (
                      <li key={risk}>{risk}</li>
                    ))}
                  </ul>
                </Card>
              )}
              {task.attempts.length > 0 && <Attempts attempts={task.attempts} now={sign} />}
            </div>
          </div>
        )}
      </Loaded>
    </div>
  );
}
