import type { SgNode } from "@ast-grep/napi";

export const kindOf = (node: SgNode | null | undefined): string => String(node?.kind() ?? "");

export const lineOf = (node: SgNode): number => node.range().start.line + 1;

export const isComment = (node: SgNode): boolean => kindOf(node).endsWith("comment");

export const inField = (parent: SgNode, field: string, child: SgNode): boolean =>
  parent.fieldChildren(field).some((node) => node.id() === child.id());

/** The named children that mean something: a block's statements, a call's arguments, a list's elements. */
export const partsOf = (node: SgNode | null | undefined): SgNode[] =>
  (node?.namedChildren() ?? []).filter(
    (child) => !isComment(child) && !/^(empty_statement|line_continuation)$/.test(kindOf(child)),
  );

/** The named nodes at or below `node` whose kind matches, in source order. */
export function descendants(node: SgNode, kinds: RegExp): SgNode[] {
  const found: SgNode[] = [];
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (kinds.test(kindOf(next))) found.push(next);
    for (const child of next.namedChildren().reverse()) pending.push(child);
  }
  return found;
}

/** The Rust attributes that apply to an item: those before it, and the `#![...]` ones inside it. */
export function attributesOf(item: SgNode): SgNode[] {
  const outer: SgNode[] = [];
  for (let node = item.prev(); node && (isComment(node) || node.is("attribute_item")); node = node.prev()) {
    if (!isComment(node)) outer.unshift(node);
  }
  const inside = partsOf(kindOf(item) === "source_file" ? item : item.field("body"));
  return [...outer, ...inside.filter((node) => node.is("inner_attribute_item"))].flatMap(partsOf);
}

/** What an identifier was first set to in the nearest scope that sets it; any other node stands for itself. */
export function resolved(node: SgNode): SgNode {
  if (kindOf(node) !== "identifier") return node;
  for (const scope of node.ancestors()) {
    const statements = partsOf(scope);
    for (const binding of [...statements, ...statements.flatMap(partsOf)]) {
      if (!/^(variable_declarator|assignment|short_var_declaration|var_spec)$/.test(kindOf(binding))) continue;
      const value = binding.field("value") ?? binding.field("right");
      if (value && (binding.field("name") ?? binding.field("left"))?.text() === node.text()) return value;
    }
  }
  return node;
}

/** The source with each of these nodes, none of them inside another, replaced. */
export const withReplaced = (source: string, edits: readonly [node: SgNode, text: string][]): string =>
  edits
    .map(([node, text]) => ({ ...node.range(), text }))
    .sort((a, b) => b.start.index - a.start.index)
    .reduce((rest, { start, end, text }) => rest.slice(0, start.index) + text + rest.slice(end.index), source);
