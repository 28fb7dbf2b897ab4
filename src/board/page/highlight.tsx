import type { HLJSApi } from "highlight.js";
import type { VNode } from "preact";

/** The bundler resolves it. Unlike an import, it builds the grammars only once there is code to show. */
declare const require: (name: "highlight.js/lib/common") => HLJSApi;

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

/** Past this, as in a minified file, highlighting is slow and no help. */
const LONGEST_LINE = 1000;

export const languageOf = (path: string): string => path.split(/[./]/).at(-1) ?? "";

/** Each line of some code as elements. highlight.js gives HTML, which is read here and never handed to the browser. */
export function highlighted(lines: readonly string[], language: string): (VNode | string)[][] {
  const hljs = require("highlight.js/lib/common");
  if (!hljs.getLanguage(language) || lines.some((line) => line.length > LONGEST_LINE))
    return lines.map((line) => [line]);
  const result: (VNode | string)[][] = [[]];
  const open: string[] = [];
  const html = hljs.highlight(lines.join("\n"), { language }).value;
  for (const [piece, name] of html.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (name !== undefined) open.push(name);
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") result.push([]);
    else {
      const text = piece.replace(/&(amp|lt|gt|quot|#x27);/g, (_, entity) => ENTITIES[entity] ?? "");
      result.at(-1)?.push(open.length ? <span class={open.at(-1)}>{text}</span> : text);
    }
  }
  return result;
}
