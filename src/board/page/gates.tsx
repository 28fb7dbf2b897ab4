import type { VNode } from "preact";
import type { Evidence, Verdict } from "../../domain/verdict.ts";
import { duration } from "../../domain/wording.ts";
import { useResource } from "./data.ts";
import { Fold, Loaded, Scroll, Sentence } from "./layout.tsx";
import { Mark, OUTCOMES } from "./mark.tsx";

/** What a gate looks at, for a reader who doesn't know its name. A gate that isn't here goes by its name. */
const SUBJECTS: Record<string, string> = {
  baseline: "Baseline",
  change: "The change",
  check: "The task's tests",
  "clean-room": "Whole test suite",
  build: "Build",
  lint: "Lint",
  typecheck: "Types",
  tamper: "Existing tests",
  "task-checks": "Each task's tests",
  contracts: "Contracts",
  claims: "Agents' claims",
  hidden: "Tests from the request",
  regressions: "Verifier's attacks",
  "red-green": "Tests need the change",
  mutation: "Planted faults",
  reproduction: "The fault's reproduction",
  pins: "Pinned behaviour",
};

/** A detail is written for an agent's prompt, where a command's output stands in a code fence. */
const unfenced = (detail: string): string => detail.replace(/^(`{3,})\w*\n(.*?)\n\1$/gms, "$2");

const Log = ({ name }: { name: string }): VNode => (
  <Loaded from={useResource("log", name)}>
    {(text) => (
      <Scroll kind="log" label="Log">
        <pre>{text || "The command printed nothing."}</pre>
      </Scroll>
    )}
  </Loaded>
);

export function Ran({ evidence, open }: { evidence: Evidence; open?: boolean }): VNode {
  const { command, exit, counts, seconds, tree, log } = evidence;
  const tests = counts ? `${counts.pass} passed, ${counts.fail} failed, ${counts.skip} skipped` : "by exit status";
  return (
    <div class="evidence">
      <code>$ {command}</code>
      <p class="muted small">
        exit {exit} · {tests} · {duration(seconds)} · tree {tree.slice(0, 12)}
      </p>
      <Fold kind="plain" head="Log" open={open}>
        <Log name={log} />
      </Fold>
    </div>
  );
}

interface Options {
  /** Whether to say which task a gate ran on. */
  named?: boolean;
  /** Whether a red gate starts open. */
  opened?: boolean;
}

function Gate({ verdict, named, opened }: Options & { verdict: Verdict }): VNode {
  const { gate, task, status, summary, notes = [], detail, evidence = [] } = verdict;
  const head = (
    <>
      <Mark {...OUTCOMES[status]} />
      <span class="subject" title={`The gate ${gate}`}>
        {named && task ? `${task}: ` : ""}
        {SUBJECTS[gate] ?? gate}
      </span>
      <span class="says">
        <Sentence text={summary} />
        {notes
          .filter((note) => !summary.startsWith(note))
          .map((note) => (
            <span key={note} class="caution">
              <Sentence text={note} />
            </span>
          ))}
      </span>
    </>
  );
  if (!detail && !evidence.length) return <div class={`gate ${status}`}>{head}</div>;
  return (
    <Fold
      kind={`gate-fold ${status}`}
      head={<span class={`gate ${status}`}>{head}</span>}
      open={opened && status === "fail"}
    >
      <div class="inside">
        {detail && (
          <Scroll kind="log" label="What failed">
            <pre>{unfenced(detail)}</pre>
          </Scroll>
        )}
        {evidence.map((one, i) => (
          <Ran key={i} evidence={one} />
        ))}
      </div>
    </Fold>
  );
}

export const Gates = ({ verdicts, ...options }: Options & { verdicts: readonly Verdict[] }): VNode => (
  <div class="gates">
    {verdicts.map((verdict) => (
      <Gate key={`${verdict.task} ${verdict.gate} ${verdict.tree}`} verdict={verdict} {...options} />
    ))}
  </div>
);

/** What weakens the proof, though no gate is red. */
export const Gaps = ({ gaps }: { gaps: readonly string[] }): VNode => (
  <div class="gaps">
    {gaps.map((gap) => (
      <p key={gap} class="gap">
        <Mark tone="warn" />
        {gap}
      </p>
    ))}
  </div>
);
