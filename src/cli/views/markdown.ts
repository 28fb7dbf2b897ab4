import type { Conclusion } from "../../domain/conclusion.ts";
import type { Finding } from "../../domain/result.ts";
import { describeRuling } from "../../domain/rulings.ts";
import type { Evidence, Verdict } from "../../domain/verdict.ts";
import { bullets, count, paragraphs, section } from "../../domain/wording.ts";
import { buildsNothing, type RunState, refOf, rulingsOf } from "../../journal/state.ts";
import { onlyOfTasks, taskVerdicts } from "../../journal/verdicts.ts";
import { withoutPlaces } from "../../lifecycle/places.ts";
import type { Verification } from "../../lifecycle/verify.ts";
import { fields, git } from "../../workspace/git/git.ts";
import type { Location } from "../../workspace/location.ts";
import { block, code, prose, quotedBlocks } from "./markdown-text.ts";
import { sddOutcome } from "./summary.ts";
import { totals } from "./tasks.ts";

/** GitHub refuses a description of more than 65,536 characters, so each list has its share. Conclusions get the rest. */
const ROOM = 60_000;
const SHARE = 4500;
const MARKS = { pass: "✅", fail: "❌", skip: "➖" };
const URGENCY = ["fail", "critical", "warning", "suggestion", "skip", "pass"];

const urgentFirst = <T>(items: readonly T[], kind: (item: T) => string): T[] =>
  items.toSorted((a, b) => URGENCY.indexOf(kind(a).toLowerCase()) - URGENCY.indexOf(kind(b).toLowerCase()));

/** As many whole parts as there is room for, and how many more there are. */
function fitting(parts: readonly string[], room = SHARE): string[] {
  let used = 0;
  const over = parts.findIndex((part) => {
    used += part.length + 4;
    return used > room;
  });
  return over < 0 ? [...parts] : [...parts.slice(0, over), `*and ${parts.length - over} more*`];
}

/** An empty item would be read as the underline of a heading. */
const list = (items: readonly string[], room = SHARE): string => bullets(fitting(items.filter(Boolean), room));

const withDetails = (head: string, details: readonly string[]): string =>
  `${head}\n${list(details, SHARE / 3)}`.trimEnd();

const describeEvidence = ({ command, exit, counts }: Evidence): string =>
  `${code(command)}: exit ${exit}${counts ? `, ${counts.pass} passed, ${counts.fail} failed, ${counts.skip} skipped` : ""}`;

const nameOf = (gate: string, task?: string): string => `**${prose(task ? `${task}: ${gate}` : gate)}**`;

const gateItem = ({ gate, task, status, summary, notes = [], evidence = [], trials }: Verdict): string =>
  withDetails(`${MARKS[status]} ${nameOf(gate, task)}: ${prose(summary)}`, [
    ...new Set([
      ...notes.flatMap((note) => (summary.startsWith(note) ? [] : note.split("\n"))).map(prose),
      // Trials are started by slipway's own runner, whose command means nothing elsewhere.
      ...(trials ? [] : evidence).map(describeEvidence),
    ]),
  ]);

function gateSections(verdicts: readonly Verdict[]): string[] {
  const having = (status: Verdict["status"]): Verdict[] => verdicts.filter((verdict) => verdict.status === status);
  const outputs = having("fail").flatMap(({ gate, task, detail }) =>
    detail ? `${nameOf(gate, task)}:\n\n${block(detail.replace(/^(`{3,})\n(.*)\n\1$/s, "$2"))}` : [],
  );
  return [
    section("What failed", paragraphs(list(having("fail").map(gateItem)), ...fitting(outputs))),
    section("What was proved", list(having("pass").map(gateItem)) || "Nothing."),
    section("What was not checked", list(having("skip").map(gateItem))),
  ];
}

const findingItems = (findings: readonly Finding[]): string[] =>
  urgentFirst(
    findings.filter(({ mended }) => !mended),
    ({ severity }) => severity,
  ).map(
    ({ severity, file, line, problem }) =>
      `**${severity}**${file ? `, ${code(line ? `${file}:${line}` : file)}` : ""}: ${prose(problem)}`,
  );

function conclusionSection({ title, text, verdicts, findings = [], trials = [] }: Conclusion, room: number): string {
  const checked = [
    ...urgentFirst(verdicts, ({ status }) => status).map(gateItem),
    ...urgentFirst(trials, ({ status }) => status).map(({ name, status, seen }) =>
      status === "PASS" ? `${MARKS.pass} ${prose(name)}` : `${MARKS.fail} ${prose(name)}: ${prose(seen)}`,
    ),
  ];
  // The quotation sets an agent's words apart from what slipway itself saw.
  const said = paragraphs(...fitting(quotedBlocks(text), room / 2));
  return section(
    prose(title),
    paragraphs(
      said,
      checked.length > 0 && `Checked by slipway:\n\n${list(checked, room / 4)}`,
      findingItems(findings).length > 0 && `Findings:\n\n${list(findingItems(findings), room / 4)}`,
    ),
  );
}

async function changedFiles({ root }: Location, from: string, to: string): Promise<string> {
  const listing = await git(["diff-tree", "-r", "-z", "--numstat", from, to], { cwd: root, allow: "any" });
  const files = fields(listing).map((row) => {
    const [added = "", removed = "", ...path] = row.split("\t");
    return `${code(path.join("\t"))} ${added === "-" ? "(binary)" : `+${added} −${removed}`}`;
  });
  return files.length ? `${count(files.length, "file")}:\n\n${list(files)}` : "";
}

const verdictLine = (verified: boolean, rest: string): string =>
  `${verified ? `${MARKS.pass} **Verified.**` : `${MARKS.fail} **Not verified.**`} ${rest}`;

/** A pull request's description. */
export async function runMarkdown(location: Location, recorded: RunState): Promise<string> {
  const state = withoutPlaces(recorded, location, recorded);
  const { run, status, reason, proof, plan, landing } = state;
  const verified = status === "accepted" ? landing?.verified === true : status === "verified";
  const stands = verified
    ? `slipway itself ran the hard gates on this change, in run ${code(run)}.`
    : `slipway's run ${code(run)} is ${status}.${reason ? ` ${prose(reason)}` : ""}`;
  const tasks = [...state.tasks].map(([id, task]) => {
    const { summary, unplanned = [] } = state.checkpoints.get(id) ?? {};
    const head = `${code(id)}: ${summary === undefined ? `**${task.status}** ${prose(task.reason ?? "")}` : prose(summary)}`;
    return withDetails(
      head.trimEnd(),
      unplanned.map((file) => `Unplanned edit: ${code(file)}`),
    );
  });
  const ofTasks = taskVerdicts(state);
  const gates = [
    ...(proof?.verdicts ?? []),
    ...ofTasks.filter((verdict) => verdict.status === "fail"),
    ...onlyOfTasks(ofTasks.filter((verdict) => verdict.status !== "fail")),
  ];
  const requirements = urgentFirst(proof?.requirements ?? [], (one) => one.status).map(
    (one) => `**${one.status}** ${code(one.id)} ${prose(one.text)} (${prose(one.shownBy)})`,
  );
  const outcome = sddOutcome(state)?.text;
  const conclusions = [
    ...state.conclusions.values(),
    ...(outcome ? [{ title: "Specs", text: outcome, verdicts: [] }] : []),
  ];
  const receipt = paragraphs(
    buildsNothing(state) && verified ? `slipway's run ${code(run)} is done.` : verdictLine(verified, stands),
    ...(buildsNothing(state)
      ? []
      : [
          section(
            "What changed",
            paragraphs(
              plan && `Goal: ${prose(plan.goal)}`,
              list(tasks),
              (await changedFiles(location, state.snapshot, refOf(run))) || "No file has changed.",
            ),
          ),
          ...gateSections(gates),
        ]),
    section("Requirements", list(requirements, 2 * SHARE)),
    section("Rulings", list(rulingsOf(state).map(describeRuling).map(prose))),
    section("Open findings", list(findingItems(proof?.findings ?? []), 2 * SHARE)),
  );
  const room = (ROOM - receipt.length) / conclusions.length;
  return paragraphs(
    receipt,
    ...conclusions.map((conclusion) => conclusionSection(conclusion, room)),
    section("Time and cost", `${totals(state)}.${state.settings.sandbox ? "" : " The sandbox was off."}`),
  );
}

/** The receipt of `verify`. `advice` is slipway's own text. */
export async function verificationMarkdown(
  location: Location,
  verification: Verification,
  advice: string | false,
): Promise<string> {
  const { status, base, commit, gates, changedTests, open, sandbox } = withoutPlaces(verification, location);
  const what = `slipway ran its hard gates on ${code(commit.slice(0, 10))} against ${code(base.slice(0, 10))}, with no model.`;
  return paragraphs(
    verdictLine(status === "verified", `${what}${sandbox ? "" : " The sandbox was off."}`),
    list(open.map(prose)),
    ...gateSections(gates),
    section("Existing tests that the change alters or removes", paragraphs(list(changedTests.map(code)), advice)),
    section("What changed", await changedFiles(location, base, commit)),
  );
}

/** What stands in the receipt's place where the gates could not run. */
export const obstacleMarkdown = (cause: string): string =>
  paragraphs(verdictLine(false, "slipway could not run its gates:"), block(cause));
