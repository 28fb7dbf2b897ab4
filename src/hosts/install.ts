import { checkWritable } from "./files.ts";
import { type Intent, ledgerFile, readLedger } from "./ledger.ts";
import type { Host } from "./list.ts";
import { copyPlugin, removePlugin } from "./plugin.ts";
import { register, unregister } from "./settings.ts";

/** Works out what an install or its undo would change, and that it can. It writes nothing. */
export function intend({ folder, settings }: Host, undo: boolean): Intent {
  const known = readLedger().installs[folder] ?? {};
  const intent = settings
    ? (undo ? unregister : register)(settings, known)
    : undo
      ? removePlugin(folder, known)
      : copyPlugin(folder, known);
  for (const { file } of intent.changes) checkWritable(file);
  if (intent.installed) checkWritable(ledgerFile());
  return intent;
}
