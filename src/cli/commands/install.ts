import { BadInput } from "../../domain/errors.ts";
import { bullets, paragraphs } from "../../domain/wording.ts";
import type { Change } from "../../hosts/files.ts";
import { intend } from "../../hosts/install.ts";
import { carryOut } from "../../hosts/ledger.ts";
import { hostNamed } from "../../hosts/list.ts";
import { type Answer, type Common, hasTerminal, tell, titled } from "../output.ts";

interface Options extends Common {
  undo?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

const actionOf = ({ before, after }: Change): string => (!after ? "Remove" : before ? "Change" : "Create");

const marked = (mark: string, text = ""): string[] =>
  text.split(/[\r\n]+/).flatMap((line) => (line.trim() ? `  ${mark} ${line}` : []));

const describe = (change: Change): string =>
  [`${actionOf(change)} ${change.file}`, ...marked("-", change.edit?.removed), ...marked("+", change.edit?.added)].join(
    "\n",
  );

async function agrees(shown: string): Promise<boolean> {
  tell(`${shown}\n`);
  if (!hasTerminal()) throw new BadInput("There is no terminal to ask at. Add --yes to make these changes.");
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message: "Make these changes?", output: process.stderr })) === true;
}

export async function install(name: string, { undo = false, dryRun, yes }: Options): Promise<Answer> {
  const host = hostNamed(name);
  const intent = intend(host, undo);
  const { changes, kept } = intent;
  const shown = changes.map(describe).join("\n");
  const answer = (changed: boolean, outcome: string): Answer => ({
    json: {
      host: host.name,
      undo,
      changed,
      changes: changes.map((change) => ({
        action: actionOf(change).toLowerCase(),
        file: change.file,
        removed: change.edit?.removed,
        added: change.edit?.added,
      })),
      kept,
    },
    text: paragraphs((yes || dryRun) && shown, titled("Left as you edited them", bullets(kept)), outcome),
  });

  if (changes.length && (dryRun || !(yes || (await agrees(shown))))) return answer(false, "Nothing was changed.");
  // An undo with nothing left to change still clears its record, and the folders that the install made.
  if (changes.length || (undo && !dryRun)) carryOut(host.folder, intent);
  if (!changes.length) return answer(false, `slipway is ${undo ? "not" : "already"} installed in ${host.title}.`);
  return answer(
    true,
    undo
      ? `slipway is removed from ${host.title}.`
      : `slipway is installed in ${host.title}, from its next start. To take it out: slipway install ${host.name} --undo`,
  );
}
