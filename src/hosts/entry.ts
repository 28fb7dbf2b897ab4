import { BadInput, messageOf } from "../domain/errors.ts";
import { type Edit, edited, type Format, isTable, SERVER, type Table } from "./format.ts";

/** A host's list of MCP servers. */
export interface Listing {
  file: string;
  format: Format;
  table: string;
}

/** What it takes to put a settings file back. It is no copy of the file, which may hold keys. */
export interface Addition {
  edit: Edit;
  /** The user's own entry of our name. */
  earlier?: Table;
  hadTable: boolean;
}

function settingsIn(text: string, { file, format, table }: Listing): { data: Table; servers?: Table } {
  const refuse = (problem: string): never => {
    throw new BadInput(`${file} can't be read: ${problem}. Mend it, then try again. Nothing was changed.`);
  };
  let data: unknown;
  try {
    data = format.parse(text);
  } catch (error) {
    refuse(messageOf(error));
  }
  if (!isTable(data)) return refuse("it doesn't hold an object of settings");
  const servers = data[table];
  if (servers !== undefined && !isTable(servers)) return refuse(`"${table}" doesn't hold servers by name`);
  if (servers && SERVER in servers && !isTable(servers[SERVER])) refuse(`"${table}.${SERVER}" is not a server`);
  return { data, servers };
}

/** Equal for equal data, whatever the order of its keys. */
export const canonical = (data: unknown): string =>
  JSON.stringify(data, (_, value) =>
    isTable(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : typeof value === "bigint"
        ? `${value}`
        : value,
  );

/** The first edit after which the file says just what is wanted. No other is ever written. */
function proved(text: string, listing: Listing, edits: readonly Edit[], wanted: Table): Edit {
  const right = edits.find((edit) => {
    try {
      // An empty table says the same as none.
      const said = { [listing.table]: {}, ...(listing.format.parse(edited(text, edit)) as Table) };
      return canonical(said) === canonical(wanted);
    } catch {
      return false;
    }
  });
  if (right) return right;
  throw new BadInput(
    `${listing.file} has "${listing.table}" twice or as an inline table, so slipway can't change it safely. Write it out once, with a table for each server, then try again. Nothing was changed.`,
  );
}

export const entryIn = (text: string, listing: Listing): Table | undefined =>
  settingsIn(text, listing).servers?.[SERVER] as Table | undefined;

export function addEntry(text: string, listing: Listing, entry: Table): Addition {
  const { format, table } = listing;
  const { data, servers } = settingsIn(text, listing);
  const wanted = { ...data, [table]: { ...servers, [SERVER]: entry } };
  return {
    edit: proved(text, listing, [format.put(text, table, entry)], wanted),
    earlier: servers?.[SERVER] as Table | undefined,
    hadTable: servers !== undefined,
  };
}

/** The reverse of an edit, at its old place and wherever else its text now stands. */
function reversals(text: string, { at, removed, added }: Edit): Edit[] {
  return [at, text.indexOf(added), text.lastIndexOf(added)]
    .filter((place) => place >= 0 && text.startsWith(added, place))
    .map((place) => ({ at: place, removed: added, added: removed }));
}

/** The edit that takes our entry out: the very bytes that were added if they still stand, else the entry as it is now. */
export function removeEntry(text: string, listing: Listing, addition?: Addition): Edit | undefined {
  const { format, table } = listing;
  const { data, servers: { [SERVER]: entry, ...others } = {} } = settingsIn(text, listing);
  const { edit, earlier, hadTable = true } = addition ?? {};
  if (!entry || canonical(entry) === canonical(earlier)) return undefined;
  const exact = edit ? reversals(text, edit) : [];
  if (earlier) {
    const wanted = { ...data, [table]: { ...others, [SERVER]: earlier } };
    return proved(text, listing, [...exact, format.put(text, table, earlier)], wanted);
  }
  const whole = !hadTable && !Object.keys(others).length;
  return proved(text, listing, [...exact, format.remove(text, table, whole)], { ...data, [table]: others });
}
