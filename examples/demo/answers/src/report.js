import { formatDuration, parseDuration } from "./duration.js";
import { readEntries } from "./entries.js";
import { formatTable } from "./table.js";

function minutesOf({ line, duration }) {
  try {
    return parseDuration(duration);
  } catch (error) {
    throw new Error(`line ${line}: ${error.message}`);
  }
}

/** Each project's time, the longest first, and then the total. */
export function report(text) {
  const projects = new Map();
  for (const entry of readEntries(text)) {
    projects.set(entry.project, (projects.get(entry.project) ?? 0) + minutesOf(entry));
  }
  const rows = [...projects].sort(([, a], [, b]) => b - a);
  const total = rows.reduce((sum, [, minutes]) => sum + minutes, 0);
  return formatTable([...rows, ["total", total]].map(([name, minutes]) => [name, formatDuration(minutes)]));
}
