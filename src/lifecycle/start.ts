import { cpSync, existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { chooseAgent, driverFor } from "../agents/drivers.ts";
import { BadInput } from "../domain/errors.ts";
import { suggest } from "../domain/faults.ts";
import { FLOW_NAMES, type FlowName, UNSIZED } from "../domain/flows.ts";
import type { SddOrder } from "../domain/sdd.ts";
import type { Settings } from "../domain/settings.ts";
import { headline, some } from "../domain/wording.ts";
import { Journal } from "../journal/journal.ts";
import { Runs } from "../journal/runs.ts";
import { refOf } from "../journal/state.ts";
import { snapshot, surroundingsOf } from "../workspace/git/checkout.ts";
import { git } from "../workspace/git/git.ts";
import { Repository } from "../workspace/git/repository.ts";
import { type Location, locate, mustLocate } from "../workspace/location.ts";
import { checkFile } from "../workspace/text.ts";
import { readPlan } from "./documents.ts";
import { readGuidance } from "./guidance.ts";
import { layoutOf, NO_LAYOUT } from "./layout.ts";
import { otherRepository } from "./other-repository.ts";
import { type Flags, resolveSettings, SETTINGS_FILES } from "./settings.ts";

export interface Order extends Flags {
  cwd: string;
  request?: string;
  /** The file that the request was read from. */
  requestFile?: string;
  plan?: string;
  flow?: string;
  attach?: string[];
  sdd?: SddOrder;
  /** Used as they are, in place of the files and the flags. */
  settings?: Settings;
}

/** The flows that need no words. */
const USUAL_REQUESTS = new Map([
  ["review", "Review the current work"],
  ["qa", "Test the product as its users would"],
  ["learn", "Explain this codebase"],
]);

/** Throws unless git, the sandbox and the agent are all ready, so that nothing is spent on a run that can't work. */
export async function preflight(settings: Settings, root: string): Promise<void> {
  const checks = [
    gitProblem(root),
    settings.sandbox
      ? import("../workspace/sandbox/sandbox.ts").then(({ sandboxProblem }) => sandboxProblem())
      : undefined,
    driverFor(settings).then((driver) => driver.login(settings, root).then(() => undefined)),
  ];
  for (const outcome of await Promise.allSettled(checks)) {
    if (outcome.status === "rejected") throw outcome.reason;
    if (outcome.value) throw new BadInput(outcome.value);
  }
}

export async function gitProblem(cwd: string): Promise<string | undefined> {
  const version = await git(["--version"], { cwd });
  const [major = 0, minor = 0] = (version.match(/\d+/g) ?? []).map(Number);
  return major * 1000 + minor < 2038
    ? `slipway needs git 2.38 or later, and found ${version}. Upgrade git.`
    : undefined;
}

function checkOrder(order: Order): string {
  if (process.env.SLIPWAY_ROLE) throw new BadInput("This is a job of a slipway run, and no agent can start agents.");
  if (order.request === undefined && !order.plan)
    throw new BadInput('Give a request, as words, a file or - for standard input: slipway run "Add a --json flag".');
  if (order.request?.trim() === "")
    throw new BadInput(
      `The request${order.requestFile ? ` in ${order.requestFile}` : ""} is empty. Say what should be built.`,
    );
  if (order.sdd) return `sdd-${order.sdd.kind}`;
  const flow = order.flow ?? (order.plan ? "build" : UNSIZED);
  if (order.flow !== undefined && !FLOW_NAMES.includes(flow as FlowName))
    throw new BadInput(`There is no flow "${flow}". ${suggest(flow, FLOW_NAMES)}`);
  if (order.plan && flow !== "build") throw new BadInput(`--plan goes with the build flow, not with --flow ${flow}.`);
  for (const file of order.attach ?? []) checkFile(file, "attachment");
  return flow;
}

/** Only a folder with nothing but the order's own files in it is made a repository. */
function checkBare({ cwd, requestFile, plan, attach = [] }: Order): void {
  const own = [requestFile, plan, ...attach, ...SETTINGS_FILES, ".DS_Store"].map((file) => file && resolve(cwd, file));
  const others = readdirSync(cwd).filter((name) => !own.includes(join(cwd, name)));
  const inner = others.filter((name) => existsSync(join(cwd, name, ".git")));
  if (inner.length)
    throw new BadInput(
      `${cwd} is not a git repository, but holds ${some(inner)}. One run changes one repository: start slipway inside it.`,
    );
  if (others.length)
    throw new BadInput(
      `${cwd} is not a git repository, and holds files (${some(others, 3)}). Run \`git init\` here if this is the project, or start in an empty folder.`,
    );
}

/** Checks an order, snapshots the checkout and writes the first line of a journal. Bad input changes nothing. */
export async function startRun(asked: Order): Promise<{ location: Location; id: string }> {
  const order = { ...asked, request: asked.request ?? USUAL_REQUESTS.get(asked.flow ?? "") };
  const flow = checkOrder(order);
  const { cwd } = order;
  const found = await locate(cwd);
  if (!found) checkBare(order);
  const root = found?.root ?? cwd;
  const settings = order.settings ?? resolveSettings(root, order);
  settings.test ??= order.sdd?.test;
  const other = order.request && otherRepository(order.request, root, cwd);
  if (other)
    throw new BadInput(
      `The request also names ${other}, which is another repository. One run changes one repository: start a run in each. To only show a file from there, use --attach.`,
    );
  if (order.plan) readPlan(order.plan, NO_LAYOUT);
  readGuidance(root);
  settings.agent = await chooseAgent(settings, root);
  await preflight(settings, root);

  if (!found) await git(["init", "--quiet"], { cwd });
  const location = found ?? (await mustLocate(cwd));
  const repository = new Repository(location);
  const [taken, { secrets }] = await Promise.all([snapshot(repository), surroundingsOf(repository)]);
  const given = order.plan
    ? secrets.redact(readPlan(order.plan, await layoutOf(repository, taken.snapshot)))
    : undefined;
  const request = secrets.redact(order.request);
  const sdd = secrets.redact(order.sdd);

  const runs = new Runs(location.store);
  const id = runs.claim(given?.goal ?? (sdd?.change && `${sdd.kind} ${sdd.change}`) ?? headline(request ?? ""));
  const attachments = (order.attach ?? []).map((file, i) => {
    const copy = join(runs.folder(id), "attachments", `${i + 1}-${basename(file)}`);
    cpSync(file, copy, { dereference: true });
    return copy;
  });
  await Promise.all(["snapshot", "result"].map((name) => repository.setRef(refOf(id, name), taken.snapshot)));
  const notes = found ? [] : ["The folder was not a git repository, so slipway started one."];
  Journal.start(runs.folder(id), { run: id, flow, request, given, sdd, attachments, settings, root, ...taken }, notes);
  return { location, id };
}
