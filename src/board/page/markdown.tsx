import { fromMarkdown } from "mdast-util-from-markdown";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { highlighted } from "./highlight.tsx";
import { Scroll, Sentence } from "./layout.tsx";

type Node = ReturnType<typeof fromMarkdown>["children"][number];

const cellsOf = (line: string): string[] =>
  line
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));

/** CommonMark has no tables, so one arrives as a paragraph. */
function table(source: string): VNode | undefined {
  const [head = "", rule = "", ...rows] = source.split("\n");
  if (!rule.includes("|") || !cellsOf(rule).every((cell) => /^:?-+:?$/.test(cell))) return undefined;
  const row = (line: string, Cell: "th" | "td"): VNode => (
    <tr>
      {cellsOf(line).map((cell, i) => (
        <Cell key={i}>
          <Sentence text={cell} />
        </Cell>
      ))}
    </tr>
  );
  return (
    <Scroll label="Table">
      <table>
        <thead>{row(head, "th")}</thead>
        <tbody>{rows.map((line) => row(line, "td"))}</tbody>
      </table>
    </Scroll>
  );
}

/** What has no element here, such as HTML or a picture from the web, is shown as it was typed. */
function element(node: Node, text: string): ComponentChildren {
  const source = text.slice(node.position?.start.offset, node.position?.end.offset);
  const inner = "children" in node ? node.children.map((child) => element(child, text)) : undefined;
  switch (node.type) {
    case "text":
      return node.value;
    case "paragraph":
      return table(source) ?? <p>{inner}</p>;
    case "heading":
      return <h3>{inner}</h3>;
    case "emphasis":
      return <em>{inner}</em>;
    case "strong":
      return <strong>{inner}</strong>;
    case "inlineCode":
      return <code>{node.value}</code>;
    case "blockquote":
      return <blockquote>{inner}</blockquote>;
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{inner}</ol> : <ul>{inner}</ul>;
    case "listItem":
      return <li>{inner}</li>;
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    case "code":
      return <pre>{highlighted(node.value.split("\n"), node.lang ?? "").map((line) => [line, "\n"])}</pre>;
    case "link":
      if (!/^https?:\/\//i.test(node.url)) return source;
      return (
        <a href={node.url} title={node.url} target="_blank" rel="noreferrer">
          {inner}
        </a>
      );
    default:
      return source;
  }
}

export function Markdown({ text }: { text: string }): VNode {
  const elements = useMemo(() => fromMarkdown(text).children.map((node) => element(node, text)), [text]);
  return <div class="prose">{elements}</div>;
}
