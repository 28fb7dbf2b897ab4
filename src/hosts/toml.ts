import { parse, stringify, TomlError } from "smol-toml";
import { type Edit, type Format, isTable, lineEndOf, SERVER, type Table } from "./format.ts";

const read = (text: string): Table => parse(text, { integersAsBigInt: "asNeeded" });

function tryRead(text: string): Table | undefined {
  try {
    return read(text);
  } catch {
    return undefined;
  }
}

/** The text, cut before each table's header. A line that only looks like one is inside a value that is still open. */
function sectionsOf(text: string): string[] {
  const sections = [""];
  for (const piece of text.split(/^(?=[ \t]*\[)/m)) {
    sections.push(tryRead(sections.at(-1) ?? "") ? piece : sections.pop() + piece);
  }
  return sections;
}

/** Puts `fresh` in place of the tables that `goes` picks. The comments that end one are about the next, and stay. */
function replace(text: string, table: string, goes: (servers: Table) => boolean, fresh: string): Edit | undefined {
  const sections = sectionsOf(text);
  const going = sections.map((section) => {
    const servers = /^[ \t]*\[/.test(section) && tryRead(/.*/.exec(section)?.[0] ?? "")?.[table];
    return isTable(servers) && goes(servers);
  });
  const [first, last] = [going.indexOf(true), going.lastIndexOf(true)];
  if (first < 0) return undefined;
  const remarks = (section: string): string => /\n((?:[ \t]*(?:#.*)?\r?\n)*(?:[ \t]*#.*)?)$/.exec(section)?.[1] ?? "";
  const stretch = sections.slice(first, last + 1);
  const kept = stretch.map((section, i) => (going[first + i] ? remarks(section) : section)).join("");
  const before = sections.slice(0, first).join("");
  // The empty line that set it apart goes with it.
  const gap = (!fresh && /\n(\r?\n)$/.exec(before)?.[1]) || "";
  return { at: before.length - gap.length, removed: gap + stretch.join(""), added: fresh + kept };
}

export const toml: Format = {
  parse(text) {
    try {
      return read(text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      // The library's message goes on to quote the lines around, which may hold a key.
      throw new Error(`line ${error.line}: ${/^(?:Invalid TOML document: )?(.*)/.exec(error.message)?.[1]}`);
    }
  },

  put(text, table, entry) {
    const end = lineEndOf(text);
    const fresh = stringify({ [table]: { [SERVER]: entry } }).replaceAll("\n", end);
    const gap = text && (text.endsWith("\n") ? end : end + end);
    return (
      replace(text, table, (servers) => SERVER in servers, fresh) ?? {
        at: text.length,
        removed: "",
        added: gap + fresh,
      }
    );
  },

  remove: (text, table, whole) =>
    replace(text, table, (servers) => whole || SERVER in servers, "") ?? { at: 0, removed: "", added: "" },
};
