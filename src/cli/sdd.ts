import { type Command, Option } from "commander";
import { STORES } from "../domain/sdd.ts";

/** Adds a subcommand whose module is loaded only when it is called. */
type Register = <M>(
  usage: string,
  description: string,
  load: () => Promise<M>,
  name: keyof M,
  parent: Command,
) => Command;

/** Adds `sdd` and its subcommands, each of which takes `--store`. */
export function addSdd(program: Command, register: Register): void {
  const sdd = program.command("sdd").description("spec-driven changes");
  const command = <M>(usage: string, description: string, load: () => Promise<M>, name: keyof M): Command =>
    register(usage, description, load, name, sdd).addOption(
      new Option("--store <name>", "where changes are kept").choices(STORES),
    );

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
