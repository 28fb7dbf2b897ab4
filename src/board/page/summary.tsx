import type { VNode } from "preact";
import { red } from "../../domain/verdict.ts";
import { duration } from "../../domain/wording.ts";
import type { Activity, ChangedFile } from "../resources.ts";
import type { Acting } from "./actions.tsx";
import { Concluded } from "./conclusion.tsx";
import { useFiles, useRun } from "./data.ts";
import { FileName, Size } from "./diff.tsx";
import { whole } from "./figures.ts";
import { Gaps, Gates } from "./gates.tsx";
import { TaskGraph } from "./graph.tsx";
import { Findings, openFindings, Rulings } from "./judgement.tsx";
import { Card, Fold, Sentence, useSome } from "./layout.tsx";
import { Mark } from "./mark.tsx";
import { Markdown } from "./markdown.tsx";
import { href } from "./route.ts";
import { Verdict } from "./verdict.tsx";

const MOST_FILES = 8;

export function AtWork({ agents }: { agents: readonly Activity[] }): VNode | null {
  const { run, rows } = useRun();
  const [shown, more] = useSome(agents, 8);
  if (!agents.length) return null;
  return (
    <Card title="At work now" early>
      <ul class="items">
        {shown.map(({ job, role, task, model, seconds, doing }) => (
          <li key={job} class="marked">
            <Mark tone="busy" />
            <div>
              <p class="split">
                <span>
                  <strong class="capital">{role}</strong>{" "}
                  {rows.some(({ id }) => id === task) && <a href={href(run, "tasks", task)}>{task}</a>}
                </span>
                <span class="muted small">
                  {model} · {duration(seconds)}
                </span>
              </p>
              {doing && <p class="doing">{doing}</p>}
            </div>
          </li>
        ))}
      </ul>
      {more}
    </Card>
  );
}

function Changed(): VNode | null {
  const { run, unplanned } = useRun();
  const files = useFiles().value ?? [];
  if (!files.length) return null;
  const weight = ({ path, added, removed }: ChangedFile): number =>
    added + removed + (unplanned.includes(path) ? Number.MAX_SAFE_INTEGER / 2 : 0);
  const many = files.length > MOST_FILES;
  const shown = many ? files.toSorted((a, b) => weight(b) - weight(a)).slice(0, MOST_FILES) : files;
  const all = <a href={href(run, "changes")}>{many ? `All ${whole(files.length)} files` : "See the diff"}</a>;
  return (
    <Card title={many ? "The largest changes" : "What changed"} aside={all}>
      <ul class="files">
        {shown.map((file) => (
          <li key={file.path}>
            <a href={href(run, "changes", file.path)}>
              <FileName {...file} />
              <Size {...file} />
            </a>
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** What was proved, and apart from that what was not. */
function Proved(): VNode | null {
  const { gates, caveats, requirements, run, status, tasks } = useRun();
  if (!gates.length && (!tasks || status === "running")) return null;
  if (!gates.length)
    return (
      <Card title="Not checked">
        <p class="body muted">The gates have not run on the result as a whole, and it has had no final review.</p>
        <Gaps gaps={caveats} />
      </Card>
    );
  const [passed, skipped] = ["pass", "skip"].map((wanted) => gates.filter(({ status }) => status === wanted));
  const unshown = requirements.filter(({ status }) => status === "SKIP");
  const gaps = [...unshown.slice(0, 3).map(({ id, text }) => `No test shows ${id}: ${text}`), ...caveats];
  return (
    <Card title="What was proved" aside={<a href={href(run, "proof")}>All the proof</a>}>
      {passed?.length ? <Gates verdicts={passed} /> : <p class="quiet">No gate passed.</p>}
      {(gaps.length > 0 || Boolean(skipped?.length)) && <h3 class="divider">Not checked</h3>}
      <Gaps gaps={gaps} />
      <Gates verdicts={skipped ?? []} />
    </Card>
  );
}

function Context(): VNode | null {
  const { request, why, notes, amends, flow } = useRun();
  const lines = [...(why ? [`It follows the ${flow} flow. ${why}`] : []), ...notes];
  if (!request && !lines.length) return null;
  return (
    <section class="card">
      {request && (
        <Fold kind="row" head={amends ? `The amendment to ${amends}` : "The request"}>
          <div class="body">
            <Markdown text={request} />
          </div>
        </Fold>
      )}
      {lines.length > 0 && (
        <Fold kind="row" head={`Notes on the run (${lines.length})`}>
          <ul class="items">
            {lines.map((line) => (
              <li key={line} class="text">
                <Sentence text={line} />
              </li>
            ))}
          </ul>
        </Fold>
      )}
    </section>
  );
}

/** The first screen: all that it takes to decide. */
export function Summary({ acting }: { acting: Acting }): VNode {
  const view = useRun();
  const failed = [...red(view.gates), ...view.refusals];
  const findings = openFindings(view);
  const conclusions = view.conclusions.map((one) => <Concluded key={one.title} {...one} />);
  return (
    <div class="stack">
      <Verdict acting={acting} />
      <div class="columns">
        <div class="stack">
          {failed.length > 0 && (
            <Card title={view.status === "running" ? "Being mended" : "What failed"} early>
              <Gates verdicts={failed} named opened={failed.length === 1 && view.status !== "running"} />
            </Card>
          )}
          {!view.gates.length && view.tasks > 0 && <TaskGraph />}
          <Proved />
          {conclusions}
        </div>
        <div class="stack">
          <AtWork agents={view.working} />
          {findings.length > 0 && (
            <Card title="Open findings" aside={findings.length} early>
              <Findings findings={findings} most={3} />
            </Card>
          )}
          <Rulings most={3} early />
          <Changed />
          <Context />
        </div>
      </div>
    </div>
  );
}
