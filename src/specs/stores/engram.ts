import { isDeepStrictEqual } from "node:util";
import { BadInput } from "../../domain/errors.ts";
import type { Evidence } from "../bases.ts";
import type { SpecFault } from "../faults.ts";
import { scan, splitAt, textOf } from "../markdown.ts";
import type { Replacement } from "../merge.ts";
import type { EngramClient } from "./engram-client.ts";
import { EngramDocuments, isErased, wordsIn } from "./engram-documents.ts";
import { holdFolder } from "./lock.ts";
import {
  ARTIFACTS,
  type Artifact,
  type ChangeOptions,
  type ChangeState,
  type Closing,
  capabilityId,
  changedMeanwhile,
  changeName,
  keywords,
  parseState,
  printState,
  type Related,
  type Store,
} from "./store.ts";

/** Engram can't list, so one document does. Rewriting it is also the single step in which an archive happens. */
interface Index {
  open: string[];
  archived: [change: string, name: string][];
  /** Each main spec has two keys, and an archive writes to the one not in use. */
  specs: [capability: string, side: "a" | "b"][];
}

const INDEX = "sdd-index";
const DOMAIN = /^#\s+(?:Delta for\s+(.+?)|(.+?)\s+Specification)\s*$/i;

const keyOf = (change: string, name: Artifact | "spec" | "slipway-state"): string =>
  `sdd/${changeName(change)}/${name}`;

/** All deltas are one `spec` artifact. Each has its length above it, so that no text in one can pass for a boundary. */
const joinDeltas = (deltas: ReadonlyMap<string, string>): string =>
  [...deltas].map(([id, text]) => `<!-- capability ${text.length} ${capabilityId(id)} -->\n${text}\n`).join("");

function splitDeltas(all: string, key: string): [string, string][] {
  const deltas: [string, string][] = [];
  const boundary = /<!-- capability (\d+) (.+) -->\n/y;
  for (let found = boundary.exec(all); found; found = boundary.exec(all)) {
    const end = boundary.lastIndex + Number(found[1]);
    deltas.push([found[2] as string, all.slice(boundary.lastIndex, end)]);
    boundary.lastIndex = end + 1;
  }
  if (deltas.length || !all.trim()) return deltas;
  // Agent Teams Lite joins them under their titles.
  const [top, ...domains] = splitAt(scan({ file: key, text: all }).lines, ({ live }) => DOMAIN.test(live));
  const named = domains.map((lines): [string, string] => {
    const [, delta, whole] = DOMAIN.exec(lines[0].live) ?? [];
    return [(delta ?? whole ?? "").toLowerCase().replace(/\s+/g, "-"), `${textOf(lines)}\n`];
  });
  if (!named.length || new Map(named).size < named.length || top.some(({ live }) => /^###\s*Requirement/i.test(live)))
    throw new BadInput(
      `${key} doesn't say which capability each part is for. Put "# Delta for <capability>" once above each.`,
    );
  return named;
}

/** Artifacts as Engram's memories, under Agent Teams Lite's keys. */
export class EngramStore implements Store {
  readonly kind = "engram";
  readonly configRef = "sdd-config";
  readonly root: string;
  readonly #client: EngramClient;
  readonly #documents: EngramDocuments;
  readonly #lock: string;

  /** `lock` is a folder by which this machine's processes take turns. */
  constructor(root: string, client: EngramClient, lock: string) {
    this.root = root;
    this.#client = client;
    this.#documents = new EngramDocuments(client);
    this.#lock = lock;
  }

  async #locked<T>(act: () => Promise<T>): Promise<T> {
    const release = await holdFolder(this.#lock);
    return act().finally(release);
  }

  async #index(): Promise<Index> {
    return { open: [], archived: [], specs: [], ...JSON.parse((await this.#documents.read(INDEX)) ?? "{}") };
  }

  #writeIndex(index: Index): Promise<void> {
    return this.#documents.write(INDEX, JSON.stringify(index));
  }

  #put(key: string, text: string): Promise<void> {
    return this.#locked(() => this.#documents.write(key, text));
  }

  ref = (change: string, artifact: Artifact): string => keyOf(change, artifact);
  deltaRef = (change: string, capability: string): string => `${keyOf(change, "spec")} (${capability})`;
  specRef = (capability: string): string => `sdd-specs/${capabilityId(capability)}`;

  changes = async (): Promise<string[]> => (await this.#index()).open.sort();
  archived = async (): Promise<string[]> => (await this.#index()).archived.map(([, name]) => name);
  capabilities = async (): Promise<string[]> => (await this.#index()).specs.map(([id]) => id).sort();
  read = async (change: string, artifact: Artifact): Promise<string | undefined> =>
    this.#documents.read(keyOf(change, artifact));
  write = async (change: string, artifact: Artifact, text: string): Promise<void> =>
    this.#put(keyOf(change, artifact), text);
  writeDeltas = async (change: string, deltas: ReadonlyMap<string, string>): Promise<void> =>
    this.#put(keyOf(change, "spec"), joinDeltas(deltas));
  config = (): Promise<string | undefined> => this.#documents.read(this.configRef);
  writeConfig = (text: string): Promise<void> => this.#put(this.configRef, text);
  /** There is no file in which to ask for retirement, and a retired spec's text stays in Engram. */
  options = async (): Promise<ChangeOptions> => ({ retire: true });
  strays = async (): Promise<SpecFault[]> => [];
  evidence = async (): Promise<Map<Replacement, Evidence>> => new Map();

  /** A change that Agent Teams Lite saved is not in the index, and is open until it has an archive report. */
  async isOpen(change: string): Promise<boolean> {
    const { open, archived } = await this.#index();
    if (open.includes(change)) return true;
    if (archived.some(([name]) => name === change) || (await this.read(change, "archive-report"))) return false;
    return Boolean((await this.read(change, "proposal")) ?? (await this.#documents.read(keyOf(change, "spec"))));
  }

  create(change: string): Promise<void> {
    return this.#locked(async () => {
      const index = await this.#index();
      if (index.open.includes(changeName(change))) return;
      if (await this.read(change, "archive-report"))
        throw new BadInput(
          `Engram holds an archived change named ${change}, under the same keys. Choose another name.`,
        );
      await this.#writeIndex({ ...index, open: [...index.open, change] });
    });
  }

  discard(change: string): Promise<void> {
    return this.#locked(async () => {
      for (const name of [...ARTIFACTS, "spec", "slipway-state"] as const)
        await this.#documents.erase(keyOf(change, name));
      const index = await this.#index();
      await this.#writeIndex({ ...index, open: index.open.filter((name) => name !== change) });
    });
  }

  async deltas(change: string): Promise<Map<string, string>> {
    const key = keyOf(change, "spec");
    return new Map(splitDeltas((await this.#documents.read(key)) ?? "", key).sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  async state(change: string): Promise<ChangeState> {
    const key = keyOf(change, "slipway-state");
    return parseState(await this.#documents.read(key), key);
  }

  #writeState(change: string, state: ChangeState): Promise<void> {
    return this.#documents.write(keyOf(change, "slipway-state"), printState(state));
  }

  updateState(change: string, patch: ChangeState): Promise<void> {
    return this.#locked(async () => this.#writeState(change, { ...(await this.state(change)), ...patch }));
  }

  async spec(capability: string): Promise<string | undefined> {
    const key = this.specRef(capability);
    const side = new Map((await this.#index()).specs).get(capability);
    return side && this.#documents.read(`${key}.${side}`);
  }

  /** Engram wants every word of a query in one record, so each is asked for alone. */
  async related(words: string): Promise<Related[]> {
    const found = new Map<string, Related & { words: Set<string> }>();
    for (const word of keywords(words)) {
      for (const hit of await this.#client.search(word)) {
        const [ref, change] = /^sdd\/([^/]+)\/(?!slipway-state|state)\S+/.exec(hit.title) ?? [];
        if (!ref || !change || isErased(hit)) continue;
        const known = found.get(change) ?? { change, ref, excerpt: wordsIn(hit).slice(0, 600), words: new Set() };
        found.set(change, { ...known, words: known.words.add(word) });
      }
    }
    const best = [...found.values()].sort((a, b) => b.words.size - a.words.size).slice(0, 5);
    return best.map(({ change, ref, excerpt }) => ({ change, ref, excerpt }));
  }

  archive({ change, name, deltas, specs, states, config, report }: Closing): Promise<string> {
    return this.#locked(async () => {
      if (!(await this.isOpen(change)) || !isDeepStrictEqual(await this.deltas(change), deltas))
        throw changedMeanwhile(keyOf(change, "spec"));
      const index = await this.#index();
      const sides = new Map(index.specs);
      for (const [capability, { before, after }] of specs) {
        if ((await this.spec(capability)) !== before) throw changedMeanwhile(this.specRef(capability));
        const side = sides.get(capability) === "a" ? "b" : "a";
        sides.delete(capability);
        if (after === undefined) continue;
        await this.#documents.write(`${this.specRef(capability)}.${side}`, after);
        sides.set(capability, side);
      }
      // These hold whether or not the archive goes on to happen.
      for (const [other, state] of states) await this.#writeState(other, state);
      if (config?.after) await this.#documents.write(this.configRef, config.after);
      if (!index.open.includes(change)) await this.#writeIndex({ ...index, open: [...index.open, change] });

      await this.#documents.write(keyOf(change, "archive-report"), report ?? `# Archived as ${name}\n`);
      const open = index.open.filter((one) => one !== change);
      await this.#writeIndex({ open, archived: [...index.archived, [change, name]], specs: [...sides] });
      return keyOf(change, "archive-report");
    });
  }
}
