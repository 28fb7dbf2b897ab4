/** The name under which a host knows our server. */
export const SERVER = "slipway";

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** One stretch of a file, and what takes its place. */
export interface Edit {
  at: number;
  removed: string;
  added: string;
}

export const edited = (text: string, { at, removed, added }: Edit): string =>
  text.slice(0, at) + added + text.slice(at + removed.length);

export const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

/** How to change one entry of a settings file, and no byte besides. `table` is the top-level key that lists servers. */
export interface Format {
  /** Throws an error that says where the text is wrong. */
  parse(text: string): unknown;
  put(text: string, table: string, entry: Table): Edit;
  /** With `whole`, the table goes too: it holds nothing else. */
  remove(text: string, table: string, whole: boolean): Edit;
}
