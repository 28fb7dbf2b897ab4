import { fromMarkdown } from "mdast-util-from-markdown";
import { bullets, clip, fenced, paragraphs } from "../../domain/wording.ts";
import { inert } from "../output.ts";

type Node = ReturnType<typeof fromMarkdown>["children"][number];

/**
 * Words that GitHub acts on even when they are escaped: mentions, issues (which "fixes" would close), addresses, emoji
 * and formulas. Only code is left alone.
 */
const ACTIVE = /[`@$]|#\d|gh-\d|:\/\/|www\.|:[\w+-]+:/i;

/** GitHub's parser stops counting a long run of backticks, which could then close any fence. */
const tamed = (text: string, most: number): string => clip(inert(text), most).replace(/`{17,}/g, "`".repeat(16));

const oneLine = (text: string, most: number): string => tamed(text, most).replace(/\s+/g, " ").trim();

const escaped = (text: string): string => text.replace(/[\\*_[\]<>|~&#]/g, "\\$&");

function span(text: string): string {
  const ticks = "`".repeat(1 + Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)));
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text || " "}\``;
}

/** A path, a name or a command, as code. */
export const code = (text: string): string => span(oneLine(text, 400));

/** A program's output, as it is. */
export const block = (text: string): string => fenced(tamed(text, 2000), "text");

function words(line: string): string {
  const shown = line.replace(/(?:`[^`]+`|\S)+/g, (word) => {
    const [, before = "", quoted, after = ""] = /^([("']*)`([^`]+)`([)"'.,;:!?]*)$/.exec(word) ?? [];
    return quoted ? before + span(quoted) + after : ACTIVE.test(word) ? span(word) : escaped(word);
  });
  return shown.replace(/^[-+=]/, "\\$&").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** Someone else's words as one line of Markdown that reads as they wrote it, and does nothing. */
export const prose = (text: string): string => words(oneLine(text, 800));

/** The words of a node, with a link's address spelled out. */
function wordsOf(node: Node): string {
  if (node.type === "inlineCode") return `\`${node.value}\``;
  const inner = "children" in node ? node.children.map(wordsOf).join("") : "value" in node ? node.value : " ";
  return "url" in node && node.url !== inner ? `${inner} ( ${node.url} )` : inner;
}

function rewritten(node: Node): string {
  if (node.type === "code" || node.type === "html") return block(node.value);
  if (node.type === "list") return bullets(node.children.map(rewritten).filter(Boolean));
  if (node.type === "listItem" || node.type === "blockquote") return paragraphs(...node.children.map(rewritten));
  const text = wordsOf(node);
  // A table is only readable with its lines kept.
  if (/^\|.*\n\|/.test(text)) return block(text);
  const line = words(oneLine(text, 2000));
  return node.type === "heading" && line ? `**${line}**` : line;
}

/** An agent's Markdown as quotations. Its paragraphs, lists and code are kept, and all else becomes text. */
export const quotedBlocks = (markdown: string): string[] =>
  // Nesting costs the parser time and stack, and no honest text is this deep.
  fromMarkdown(tamed(markdown, 12_000).replace(/^[ \t>*+\d.)-]{40,}/gm, ""))
    .children.map(rewritten)
    .filter(Boolean)
    .map((text) => text.replace(/^/gm, "> "));
