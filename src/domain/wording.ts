export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const dollars = (usd: number): string => `$${usd.toFixed(2)}`;

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return `${Math.round(seconds / 60)} min`;
}

/** The first few items, and how many more there are. */
export function some(items: readonly string[], most = 8, separator = ", "): string {
  const more = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...more].join(separator);
}

/** Cuts the middle out of a long text: a runner's first error and its summary are at the two ends. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most / 2)}\n[${text.length - most} characters left out]\n${text.slice(-most / 2)}`;
}

/** The first line of a text, without Markdown's marks, short enough for a title. */
export function headline(text: string): string {
  const line = [...(/^[#>*\-\s]*(\S.*)/.exec(text.slice(0, 2000))?.[1] ?? "Change").trim()];
  return line.length > 72
    ? `${line
        .slice(0, 71)
        .join("")
        .replace(/\s+\S{0,20}$/, "")}…`
    : line.join("");
}

export const bullets = (items: readonly string[]): string =>
  items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");

/** Joins the parts that are present, with a blank line between them. */
export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** A Markdown section, or nothing when it has no body. */
export const section = (title: string, body: string | false | undefined): string =>
  body ? `## ${title}\n\n${body}` : "";

/** A code fence longer than any run of backticks in the text, so the text can't close it. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}
