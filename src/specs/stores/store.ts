import { BadInput } from "../../domain/errors.ts";
import type { StoreKind } from "../../domain/sdd.ts";
import type { Bases, Evidence } from "../bases.ts";
import type { Delta } from "../delta.ts";
import type { SpecFault } from "../faults.ts";
import type { Replacement } from "../merge.ts";

/** A change's documents, besides its deltas. */
export const ARTIFACTS = [
  "explore",
  "proposal",
  "design",
  "tasks",
  "apply-progress",
  "verify-report",
  "archive-report",
] as const;
export type Artifact = (typeof ARTIFACTS)[number];

/** What slipway knows of a change beyond its artifacts. Keys that are not listed here are kept too. */
export interface ChangeState {
  /** The user's words. */
  request?: string;
  /** What each verified apply run built. */
  applied?: Record<string, { items: string[]; scenarios: string[] }>;
  verify?: { passed: boolean };
  /** For a stage, the fingerprints of what it was made from. */
  [from: `${string}-from`]: Record<string, string> | undefined;
  /** By capability. */
  bases?: Record<string, Bases>;
}

/** What a change's .openspec.yaml says. */
export interface ChangeOptions {
  retire?: boolean;
  skipSpecs?: boolean;
  created?: string;
}

export interface Detected {
  stack: string[];
  test_command?: string;
}

/** The settings that slipway writes. */
export interface OwnConfig {
  context?: string;
  tdd?: boolean;
  test_command?: string;
  /** In per cent. */
  coverage_threshold?: number;
  detected?: Detected;
}

export interface ProjectConfig extends OwnConfig {
  context: string;
  /** Guidance for the writer of each artifact. */
  rules: Record<string, string[]>;
}

/** A document's new text, and the text that it must still have. Undefined is no document. */
export interface Rewrite {
  before?: string;
  after?: string;
}

/** All that one archive changes. */
export interface Closing {
  change: string;
  name: string;
  /** The deltas that were merged, which the change must still have. */
  deltas: ReadonlyMap<string, string>;
  specs: ReadonlyMap<string, Rewrite>;
  /** New states for other open changes. */
  states: ReadonlyMap<string, ChangeState>;
  config?: Rewrite;
  report?: string;
}

export interface Related {
  change: string;
  ref: string;
  excerpt: string;
}

/** Where changes, main specs and the project's config are kept. Every text comes back exactly as it was written. */
export interface Store {
  readonly kind: StoreKind;
  /** The project's folder. */
  readonly root: string;

  /** The open changes, sorted. */
  changes(): Promise<string[]>;
  isOpen(change: string): Promise<boolean>;
  /** The archived changes, by their dated names. */
  archived(): Promise<string[]>;
  /** Opens a change. One that is open already stays as it is. */
  create(change: string): Promise<void>;
  /** Ends a change without merging it, and deletes its artifacts. */
  discard(change: string): Promise<void>;
  /** Ends a change, all or nothing. Answers where it now is, if anywhere. Call it through `prepareArchive`. */
  archive(closing: Closing): Promise<string | undefined>;

  read(change: string, artifact: Artifact): Promise<string | undefined>;
  write(change: string, artifact: Artifact, text: string): Promise<void>;
  /** By capability, sorted. */
  deltas(change: string): Promise<Map<string, string>>;
  /** Replaces them all. Call it through `saveDeltas`. */
  writeDeltas(change: string, deltas: ReadonlyMap<string, string>): Promise<void>;
  state(change: string): Promise<ChangeState>;
  /** Sets these keys and keeps the others. Undefined removes one. */
  updateState(change: string, patch: ChangeState): Promise<void>;
  options(change: string): Promise<ChangeOptions>;
  /** Deltas that lie where an archive would miss them. */
  strays(change: string): Promise<SpecFault[]>;
  /** What can be found out about the text that these entries were written against, where that was not recorded. */
  evidence(
    change: string,
    capability: string,
    delta: Delta,
    entries: readonly Replacement[],
  ): Promise<Map<Replacement, Evidence>>;

  capabilities(): Promise<string[]>;
  spec(capability: string): Promise<string | undefined>;
  /** The config's YAML. Use `readConfig` and `saveConfig`. */
  config(): Promise<string | undefined>;
  writeConfig(text: string): Promise<void>;
  /** Changes, open or archived, that have to do with these words: the closest first, five at most. */
  related(words: string): Promise<Related[]>;

  /** The names by which a user finds things: a path or a key. */
  ref(change: string, artifact: Artifact): string;
  deltaRef(change: string, capability: string): string;
  specRef(capability: string): string;
  readonly configRef: string;
}

const isSegment = (name: string): boolean =>
  /^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u.test(name) && Buffer.byteLength(name) <= 200;

export const isChangeName = (name: string): boolean => isSegment(name) && name !== "archive";

export const isCapability = (id: string): boolean => id.split("/").every(isSegment);

export function changeName(name: string): string {
  if (!isChangeName(name)) throw new BadInput(`"${name}" can't name a change. Use a name such as add-dark-mode.`);
  return name;
}

export function capabilityId(id: string): string {
  if (!isCapability(id)) throw new BadInput(`"${id}" can't name a capability. Use a name such as user-auth.`);
  return id;
}

export function parseState(text: string | undefined, ref: string): ChangeState {
  try {
    return { ...JSON.parse(text?.trim() ?? "{}") };
  } catch {
    throw new BadInput(`${ref} is not valid JSON. Mend it, or delete it and verify again.`);
  }
}

export const printState = (state: ChangeState): string => `${JSON.stringify(state, null, 2)}\n`;

export const changedMeanwhile = (ref: string): BadInput =>
  new BadInput(`${ref} changed while the archive was prepared, so nothing was done. Run it again.`);

/** The words of a query that are worth searching for. */
export const keywords = (words: string): string[] =>
  [...new Set(words.toLowerCase().match(/[\p{L}\p{N}]{3,}|\p{Lo}{2}/gu))]
    .filter((word) => !/^(the|and|for|with|that|this|from|add|into|when|should)$/.test(word))
    .slice(0, 12);

/** The local date, as YYYY-MM-DD. */
export const dayOf = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
