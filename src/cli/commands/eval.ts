import { resolve } from "node:path";
import { confirm } from "@clack/prompts";
import { quote } from "shell-quote";
import { modelFor } from "../../agents/models.ts";
import { BadInput } from "../../domain/errors.ts";
import { agentOf } from "../../domain/settings.ts";
import { count, dollars, paragraphs } from "../../domain/wording.ts";
import { compare } from "../../eval/comparison.ts";
import { isCounted, newResultsFolder, type Trial } from "../../eval/results.ts";
import { runSeries } from "../../eval/run-series.ts";
import { type Planned, planSeries, type Series } from "../../eval/series.ts";
import { readSetups } from "../../eval/setups.ts";
import { sum } from "../../eval/statistics.ts";
import { EXAMPLES, readTasks } from "../../eval/tasks.ts";
import type { Flags } from "../../lifecycle/settings.ts";
import { preflight } from "../../lifecycle/start.ts";
import { locate } from "../../workspace/location.ts";
import { sandboxProblem } from "../../workspace/sandbox/sandbox.ts";
import { type Answer, type Common, EXIT, hasTerminal, indent, table, tell } from "../output.ts";
import { interruption } from "../owner.ts";
import { describeComparison, describeTrial } from "../views/comparison.ts";

const MOST_REPEATS = 1000;

interface Options extends Common, Pick<Flags, "agent" | "budget" | "trust" | "yes"> {
  setup: string;
  against: string;
  repeats: number;
  results?: string;
}

/** One planned trial of each set-up that has any. */
const samplesOf = ({ setups, planned }: Series): Planned[] =>
  setups.flatMap((setup) => planned.find((one) => one.setup === setup) ?? []);

function describeSpend(series: Series): string {
  const { planned, tasks } = series;
  const samples = samplesOf(series);
  const rows = samples.map(({ setup, settings }) => {
    const agent = agentOf(settings, "builder");
    return [
      setup.name,
      count(planned.filter((one) => one.setup === setup).length, "trial"),
      `${dollars(settings.budget)} each`,
      `built by ${typeof agent === "string" ? agent : quote(Object.values(agent).flat())}, ${modelFor(settings, "builder", "middle").model}`,
    ];
  });
  const isMetered = samples.every(({ settings: { agent, roles = {} } }) =>
    [agent, ...Object.values(roles).map((role) => role.agent ?? agent)].every((one) => one === "claude"),
  );
  const most = dollars(sum(planned.map(({ settings }) => settings.budget)));
  return [
    `${count(planned.length, "trial")} of ${count(tasks.length, "task")}:`,
    indent(table(rows)),
    isMetered
      ? `This can spend up to ${most}, and the responses under way when a trial reaches its budget. --budget lowers it.`
      : `The budgets come to ${most}, but bind only an agent that reports its cost. For any other, only \`job_timeout\` limits the spend.`,
  ].join("\n");
}

/** Says what can be spent, and throws unless the machine is ready and the user agrees. */
async function agree(series: Series, root: string, yes: boolean | undefined): Promise<void> {
  const problem = await sandboxProblem();
  if (problem) throw new BadInput(problem.replace(", or run with --no-sandbox.", ". Only it can hide the tests."));
  for (const { settings } of samplesOf(series)) await preflight(settings, root);
  tell(describeSpend(series));
  if (yes) return;
  if (!hasTerminal()) throw new BadInput("Nothing was run. Add --yes to agree to that.");
  if ((await confirm({ message: "Start?", initialValue: false, output: process.stderr })) !== true)
    throw new BadInput("Nothing was run.");
}

/** A series that is cut short, or leaves nothing to compare, ends as its last uncounted trial did. */
function statusOf(interrupted: boolean, last: Trial | undefined): "done" | "failed" | "paused" | "interrupted" {
  if (interrupted) return "interrupted";
  if (!last) return "done";
  return last.outcome === "paused" ? "paused" : "failed";
}

export async function evaluate(folder: string | undefined, options: Options): Promise<Answer> {
  const { repeats, agent, budget, trust } = options;
  if (process.env.SLIPWAY_ROLE) throw new BadInput("This is a job of a slipway run, and no agent can start agents.");
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MOST_REPEATS)
    throw new BadInput(`--repeats must be a whole number from 1 to ${MOST_REPEATS}.`);
  const root = (await locate(process.cwd()))?.root ?? process.cwd();
  const setups = readSetups(options.setup, options.against, root, { agent, budget, trust });
  const results = resolve(options.results ?? newResultsFolder());
  const series = planSeries(readTasks(folder ?? EXAMPLES), setups, repeats, results);
  const { planned, trials } = series;
  if (planned.length) await agree(series, root, options.yes);
  tell(`Results go to ${results}`);

  const { signal } = interruption();
  // With a handler, a closed terminal no longer ends the process.
  process.on("SIGHUP", () => {});
  const cut = await runSeries(series, signal, {
    starting: ({ task, setup }, index) => tell(`${index + 1}/${planned.length} ${task.name}, ${setup.name}`),
    ended: (trial) => tell(indent(describeTrial(trial))),
  });

  const names = setups.map(({ name }) => name);
  const comparison = compare(trials, names);
  const uncounted = trials.findLast((trial) => !isCounted(trial));
  const status = statusOf(signal.aborted, cut ?? (comparison.tasks.length ? undefined : uncounted));
  const stopped = signal.aborted
    ? "It was interrupted."
    : cut && `It stopped, since ${cut.setup}'s trials can't be counted.`;
  return {
    json: { status, setups: names, ...comparison, trials, results },
    text: paragraphs(
      describeComparison(comparison, trials, names),
      `Each trial's change, journal and test log are in ${results}`,
      (stopped || uncounted) &&
        `${stopped ?? ""} To run the trials that are missing, repeat the command with --results ${quote([results])}`.trim(),
    ),
    exit: status === "done" ? 0 : EXIT[status],
  };
}
