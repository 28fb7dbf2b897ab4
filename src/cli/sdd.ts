import { type Command, Option } from "commander";
import { PHASES, STORES } from "../domain/sdd.ts";

/** Adds a subcommand whose module is loaded only when it is called. */
type Register = <M>(
  usage: string,
  description: string,
  load: () => Promise<M>,
  name: keyof M,
  parent: Command,
) => Command;

/** Adds `sdd` and its subcommands, each of which takes `--store`. */
export function addSdd(program: Command, register: Register, runOptions: (base: Command) => Command): void {
  const sdd = program.command("sdd").description("spec-driven changes");
  const command = <M>(usage: string, description: string, load: () => Promise<M>, name: keyof M): Command =>
    register(usage, description, load, name, sdd).addOption(
      new Option("--store <name>", "where changes are kept").choices(STORES),
    );

  const load = (): Promise<typeof import("./commands/sdd.ts")> => import("./commands/sdd.ts");
  const phase = (usage: string, description: string, name: keyof Awaited<ReturnType<typeof load>>): Command =>
    runOptions(command(usage, description, load, name));

  phase("init", "describe the project's stack, conventions and test command for later phases", "init");
  phase("explore <topics...>", "investigate topics side by side, each in its own quotes", "explore").option(
    "--change <name>",
    "keep the findings as this change's exploration",
  );
  phase("new <change> [request...]", "start a change: explore, then propose", "begin").option(
    "--topic <words>",
    "explore this, with one explorer for each",
    (topic: string, earlier: string[] = []) => [...earlier, topic],
  );
  phase("continue [change]", "run whatever is ready", "proceed")
    .addOption(new Option("--revise <artifact>", "have this one revised instead").choices(PHASES))
    .option("--comment <text>", "what the revision should change");
  phase("ff [change] [request...]", "write all that is missing of proposal, specs, design and tasks", "ff");
  phase("apply [change]", "build the open items of the task list, and tick them", "apply").option(
    "--phase <n>",
    "only this phase of the list",
  );
  phase("verify [change]", "check each scenario against a test that ran, and write the report", "verify");
  command(
    "status [change]",
    "show what is done, stale, ready and blocked",
    () => import("./commands/sdd-status.ts"),
    "status",
  );
  command(
    "abort <change>",
    "end a change without merging it, and delete its artifacts",
    () => import("./commands/sdd-abort.ts"),
    "abort",
  ).option("-y, --yes", "don't ask");
  command(
    "archive <change>",
    "merge a change's deltas into the main specs and close it, all or nothing",
    () => import("./commands/sdd-archive.ts"),
    "archive",
  )
    .option("-y, --yes", "don't ask")
    .option("--force", "archive it although its verification failed")
    .option("--overwrite", "apply its deltas even to requirements that have changed since they were written");
}
