import { parseDocument, stringify } from "yaml";
import { BadInput } from "../domain/errors.ts";
import type { Source } from "./markdown.ts";
import type { ChangeOptions, Detected, OwnConfig, ProjectConfig } from "./stores/store.ts";

type Mapping = Record<string, unknown>;

/** Agent Teams Lite puts settings beside a list of rules, so a list's mappings count as one. */
function mapping(value: unknown): Mapping {
  if (Array.isArray(value)) return Object.assign({}, ...value.map(mapping));
  return typeof value === "object" && value ? (value as Mapping) : {};
}

function parseMapping({ file, text }: Source): Mapping {
  const settingsAsItems = /^( +)- .*\n(?:\1[ #-].*\n|\s*\n)*(?:\1\w+:.*(?:\n|$))+/gm;
  const mend = (list: string, indent: string): string =>
    list.replace(new RegExp(`^${indent}(?=\\w)`, "gm"), `${indent}- `);
  const asWritten = parseDocument(text);
  // Its template mixes list items and keys at one depth, which is not YAML.
  const document = asWritten.errors.length
    ? parseDocument(text.replaceAll("\r\n", "\n").replace(settingsAsItems, mend))
    : asWritten;
  const [error] = document.errors;
  if (error)
    throw new BadInput(
      `${file}:${error.linePos?.[0].line ?? 1}: this is not valid YAML: ${error.message.split(" at line")[0]}.`,
    );
  return mapping(document.toJS());
}

const textIn = (value: unknown): string | undefined => (typeof value === "string" && value.trim()) || undefined;

export function parseChangeOptions(source: Source): ChangeOptions {
  const { retire_capabilities, skip_specs, created } = parseMapping(source);
  return { retire: retire_capabilities === true, skipSpecs: skip_specs === true, created: textIn(created) };
}

/** Reads config.yaml. Settings are under `slipway`, which OpenSpec ignores, or under `rules` as Agent Teams Lite has them. */
export function parseConfig(source: Source): ProjectConfig {
  const top = parseMapping(source);
  const [own, rules] = [mapping(top.slipway), mapping(top.rules)];
  const places = [own, mapping(rules.apply), mapping(rules.verify)];
  const setting = (key: string): unknown => places.map((place) => place[key]).find((value) => (value ?? "") !== "");
  const wrong = (key: string, cure: string): BadInput =>
    new BadInput(`${source.file}: ${key} is ${JSON.stringify(setting(key))}. Write ${cure}.`);

  const tdd = setting("tdd") ?? top.strict_tdd;
  if (tdd !== undefined && typeof tdd !== "boolean") throw wrong("tdd", "true or false");
  const threshold = Number(String(setting("coverage_threshold") ?? 0).replace(/\s*%$/, ""));
  if (!(threshold >= 0 && threshold <= 100)) throw wrong("coverage_threshold", "a percentage from 0 to 100");
  const { stack, test_command } = mapping(own.detected);
  const guidance = (value: unknown): string[] =>
    [Array.isArray(value) ? value : mapping(value).guidelines].flat().flatMap((rule) => textIn(rule) ?? []);
  return {
    context: [top.context, own.context].flatMap((text) => textIn(text) ?? []).join("\n\n"),
    rules: Object.fromEntries(Object.entries(rules).map(([artifact, value]) => [artifact, guidance(value)])),
    tdd,
    test_command: textIn(setting("test_command")),
    coverage_threshold: threshold || undefined,
    detected: Array.isArray(stack)
      ? ({ stack: stack.map(String), test_command: textIn(test_command) } satisfies Detected)
      : undefined,
  };
}

/** The text with these settings under its `slipway` key. All that the user wrote outside that key keeps its bytes. */
export function withOwnConfig({ file, text }: Source, settings: OwnConfig): string {
  const before = parseMapping({ file, text });
  const old = /^slipway:.*(?:(?:\r?\n)+[ \t].*)*(?:\r?\n)?/m.exec(text)?.[0];
  const own = parseDocument(old ?? stringify({ slipway: before.slipway }));
  if (!own.get("slipway")) own.set("slipway", own.createNode({}));
  for (const [key, value] of Object.entries(settings)) if (value !== undefined) own.setIn(["slipway", key], value);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const block = own.toString({ collectionStyle: "block" }).replaceAll("\n", newline);
  const changed = old ? text.replace(old, () => block) : text + (/[^\n]$/.test(text) ? newline : "") + block;
  if (parseDocument(changed).errors.length > parseDocument(text).errors.length)
    throw new BadInput(
      `${file} can't take a "slipway" key as it is laid out. Write it as one mapping, a key to a line.`,
    );
  return changed;
}
