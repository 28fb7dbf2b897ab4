import type { Status } from "../domain/event.ts";

/** Options that every command has. */
export interface Common {
  json?: boolean;
}

/** What a command gives back: one JSON document or one text, and the exit status. */
export interface Answer {
  json: unknown;
  text: string;
  exit?: number;
}

export const EXIT: Record<Status, number> = {
  verified: 0,
  accepted: 0,
  discarded: 0,
  running: 0,
  failed: 1,
  paused: 3,
  interrupted: 130,
};

const COLOUR = /[^\P{Cc}\n\t]\[[\d;]*m/gu;
const CONTROL = /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu;

/**
 * Text from an agent or a repository must not move the cursor, retitle the window or reorder a line. Only a colour goes
 * whole. What any other sequence carries stays to be read, or it could hide part of a command that is up for approval.
 */
export const inert = (text: string): string => text.replace(COLOUR, "").replace(CONTROL, "");

/** JSON.stringify lets the one-byte escapes and the marks that reorder a line through. Here they are spelled out too. */
export const inertJson = (value: unknown): string =>
  (JSON.stringify(value) ?? "").replace(CONTROL, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Progress, which never mixes with a command's answer. */
export const tell = (text: string): void => void process.stderr.write(`${inert(text)}\n`);

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Rows with their columns lined up. The last column is left as it is. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export const indent = (text: string, spaces = 2): string => text.replace(/^(?=.)/gm, " ".repeat(spaces));

export const titled = (title: string, body: string): string => body && `${title}\n${indent(body)}`;
