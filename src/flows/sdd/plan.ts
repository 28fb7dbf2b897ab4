import { requestSection } from "../../build/jobs/briefs.ts";
import { openspecPath, type Phase, type PlanOrder } from "../../domain/sdd.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { saveDeltas } from "../../specs/change.ts";
import { checkDesign, checkProposal, checkSpecs, checkTasks } from "../../specs/checks.ts";
import { describeSpecFault } from "../../specs/faults.ts";
import { type Change, madeFrom, readChange } from "../../specs/progress.ts";
import { exploreTopics } from "./explore.ts";
import { conclude, guidance, type SddRun } from "./project.ts";
import { type Files, sideBySide, type Written, write } from "./writer.ts";

type Planning = SddRun<PlanOrder>;

const DOCUMENTS = {
  proposal: { role: "proposer", tier: "top", check: checkProposal },
  design: { role: "designer", tier: "top", check: checkDesign },
  tasks: { role: "task-writer", tier: "middle", check: checkTasks },
} as const;

/** The artifacts that each writer reads. */
const READS: Record<Phase, Phase[]> = {
  explore: [],
  proposal: ["explore"],
  specs: ["proposal"],
  design: ["explore", "proposal"],
  tasks: ["proposal", "specs", "design"],
};

interface Report extends Omit<Written<unknown>, "artifact"> {
  phase: Phase;
  refs: string[];
}

const revision = ({ comment }: PlanOrder): string =>
  section(
    "This is a revision",
    comment !== undefined &&
      paragraphs(
        "The artifact is in your workspace. Bring it into line with what this brief says, and keep all that still holds, ticked boxes too.",
        comment && `The user's comment:\n${fenced(comment)}`,
      ),
  );

async function briefFor({ state, store, order }: Planning, change: Change, phase: Phase): Promise<string> {
  const specs = (await store.capabilities()).map((id) => `${id}: ${openspecPath(order, "specs", id, "spec.md")}`);
  return paragraphs(
    `# The change ${change.name}`,
    requestSection(state),
    await guidance(store, phase),
    section("The main specs, by capability", bullets(specs) || "There are none, so every capability is new."),
    ...READS[phase].map((source) => section(`Its ${source}`, change.texts[source] && fenced(change.texts[source]))),
    revision(order),
  );
}

async function writeSpecs(run: Planning, change: Change): Promise<Written<Map<string, string>>> {
  const folder = `${openspecPath(run.order, "changes", change.name, "specs")}/`;
  const pick = (files: Files): Map<string, string> | undefined => {
    const deltas = Object.entries(files)
      .filter(([path, text]) => path.startsWith(folder) && text.trim())
      .map(([path, text]) => [path.slice(folder.length), text] as const);
    return deltas.length ? new Map(deltas.map(([path, text]) => [path.replace(/\/spec\.md$/, ""), text])) : undefined;
  };
  const check = async (deltas: Map<string, string>): Promise<string[]> => {
    const misplaced = [...deltas.keys()].filter((id) => id.endsWith(".md"));
    return misplaced.length
      ? misplaced.map((path) => `specs/${path} is no delta's path. Empty it, and write specs/<capability>/spec.md.`)
      : (await checkSpecs(run.store, change.name, deltas)).map(describeSpecFault);
  };
  return write(run, {
    name: "specs",
    role: "specifier",
    prompt: "specs",
    tier: "top",
    path: `${folder}<capability>/spec.md`,
    brief: await briefFor(run, change, "specs"),
    existing: Object.fromEntries([...change.deltas].map(([id, text]) => [`${folder}${id}/spec.md`, text])),
    pick,
    check,
    save: (deltas) => saveDeltas(run.store, change.name, deltas),
  });
}

async function writeDocument(run: Planning, change: Change, phase: Exclude<Phase, "specs">): Promise<Written<string>> {
  const path = openspecPath(run.order, "changes", change.name, phase === "explore" ? "exploration.md" : `${phase}.md`);
  const before = change.texts[phase];
  const existing = before ? { [path]: before } : {};
  const save = (text: string): Promise<void> => run.store.write(change.name, phase, text);
  if (phase === "explore") return exploreTopics(run, { existing, save, brief: revision(run.order) });
  const { check, ...writer } = DOCUMENTS[phase];
  return write(run, {
    ...writer,
    name: phase,
    prompt: phase,
    path,
    brief: await briefFor(run, change, phase),
    existing,
    pick: (files) => (files[path]?.trim() ? files[path] : undefined),
    check: (text) => check(text).map(describeSpecFault),
    save,
  });
}

async function writePhase(run: Planning, phase: Phase): Promise<Report | undefined> {
  const { store, order } = run;
  const change = await readChange(store, order.change);
  if (change.texts[phase] && order.comment === undefined) return undefined;
  const { summary, risks } = await (phase === "specs" ? writeSpecs(run, change) : writeDocument(run, change, phase));
  await store.updateState(change.name, madeFrom(change, phase));
  const refs =
    phase === "specs"
      ? [...(await store.deltas(change.name)).keys()].map((id) => store.deltaRef(change.name, id))
      : [store.ref(change.name, phase)];
  return { phase, refs, summary, risks };
}

const describe = ({ phase, refs, summary, risks }: Report): string =>
  [`${phase}: ${refs.join(", ")}`, summary, ...risks.map((risk) => `Risk: ${risk}`)].join("\n  ");

/** Opens the change, and has each artifact that the order names written by an agent of its own. */
export async function plan(run: Planning): Promise<void> {
  const { store, order, journal, state } = run;
  await journal.step("open", async () => {
    await store.create(order.change);
    if (state.request) await store.updateState(order.change, { request: state.request });
  });
  const reports: Report[] = [];
  for (const round of order.rounds) {
    const written = await sideBySide(round.map((phase) => journal.step(phase, () => writePhase(run, phase))));
    reports.push(...written.flatMap((report) => report ?? []));
  }
  await conclude(run, { text: paragraphs(...reports.map(describe)), phases: reports });
}
