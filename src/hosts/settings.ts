import { entryAt } from "../workspace/disk.ts";
import { addEntry, canonical, entryIn, removeEntry } from "./entry.ts";
import { bytesOf, decoded } from "./files.ts";
import { edited } from "./format.ts";
import type { Installed, Intent } from "./ledger.ts";
import type { Registration } from "./list.ts";

/** Puts our server in a host's settings. */
export function register(registration: Registration, { settings: known }: Installed): Intent {
  const listing = { ...registration, file: known?.file ?? registration.file };
  const { file, blank = "" } = listing;
  const before = bytesOf(file);
  const { text, encode } = decoded(before ?? Buffer.from(blank), file);
  const present = entryIn(text, listing);
  // What the user has added to an entry that starts a program, such as variables, outlives a move of slipway or Node.
  const entry = present?.command ? { ...present, ...listing.entry } : { ...listing.entry, ...listing.defaults };
  if (canonical(present) === canonical(entry)) return { changes: [], kept: [] };

  const undone = known && removeEntry(text, listing, known);
  const original = undone ? edited(text, undone) : text;
  const addition = addEntry(original, listing, entry);
  const after = encode(edited(original, addition.edit));
  return {
    changes: [{ file, before, after, edit: addEntry(text, listing, entry).edit }],
    installed: { settings: { ...addition, file, madeFile: !before || known?.madeFile === true } },
    kept: [],
  };
}

/** Takes it out. With no record of the install, as on a machine that the settings were copied to, the entry just goes. */
export function unregister(registration: Registration, { settings: known }: Installed): Intent {
  const listing = { ...registration, file: known?.file ?? registration.file };
  const { file, blank = "" } = listing;
  const before = bytesOf(file);
  const { text, encode } = decoded(before ?? Buffer.alloc(0), file);
  const edit = removeEntry(text, listing, known);
  if (!edit) return { changes: [], kept: [] };
  const rest = edited(text, edit);
  const isBare = ["", "{}", blank].some((bare) => bare.replace(/\s/g, "") === rest.replace(/\s/g, ""));
  const goes = known?.madeFile && isBare && !entryAt(file)?.isSymbolicLink();
  return { changes: [{ file, before, after: goes ? undefined : encode(rest), edit }], kept: [] };
}
