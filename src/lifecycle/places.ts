import { homedir } from "node:os";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { RunState } from "../journal/state.ts";
import type { Location } from "../workspace/location.ts";

function withTexts(value: unknown, change: (text: string) => string): unknown {
  const inner = (part: unknown): unknown => withTexts(part, change);
  if (typeof value === "string") return change(value);
  if (typeof value !== "object" || !value) return value;
  if (Array.isArray(value)) return value.map(inner);
  if (value instanceof Set) return new Set([...value].map(inner));
  if (value instanceof Map) return new Map([...value].map(([key, part]) => [key, inner(part)]));
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
}

/** A copy to share, with no path of this machine: those in a checkout or a workspace are relative, the rest from `~`. */
export function withoutPlaces<T>(value: T, location: Location, state?: RunState): T {
  const spelled = (...paths: string[]): string =>
    paths
      .filter((path) => path?.length > 1)
      .flatMap((path) => [pathToFileURL(path).href, path].map(RegExp.escape))
      .join("|") || "(?!)";
  const whole = (pattern: string): RegExp => new RegExp(`(?<![\\w.-])(?:${pattern})(?![\\w-])`, "g");
  const pools = new Set([...(state?.jobs.values() ?? [])].map(({ workspace = "" }) => dirname(dirname(workspace))));
  const workspaces = `(?:${spelled(`${location.cache}/workspaces`, ...pools)})/[\\w.-]+/[\\w.-]+`;
  const places = [
    [whole(`${workspaces}|${spelled(location.root, state?.root ?? "")}`), "."],
    [whole(spelled(location.commonDir)), ".git"],
    [whole(spelled(location.cache)), "~/.cache/slipway"],
    [whole(spelled(homedir())), "~"],
  ] as const;
  return withTexts(value, (text) => places.reduce((rest, [place, name]) => rest.replace(place, name), text)) as T;
}
