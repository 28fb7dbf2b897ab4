import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { BadInput } from "../../domain/errors.ts";
import type { StoreKind } from "../../domain/sdd.ts";
import type { Evidence } from "../bases.ts";
import type { Delta } from "../delta.ts";
import { fault, type SpecFault } from "../faults.ts";
import { DELTA_TITLE } from "../main-spec.ts";
import { scan, sectionsOf } from "../markdown.ts";
import type { Replacement } from "../merge.ts";
import { entriesOf, filesUnder, isFolder, pruneFolders, readExact, resolved, writeWhole } from "./files.ts";
import {
  type Artifact,
  type ChangeOptions,
  type ChangeState,
  type Closing,
  capabilityId,
  changedMeanwhile,
  changeName,
  dayOf,
  isChangeName,
  keywords,
  parseState,
  printState,
  type Related,
  type Rewrite,
  type Store,
} from "./store.ts";
import { Transaction } from "./transaction.ts";

const STATE = ".slipway.json";
const SPEC = "/spec.md";

const capabilitiesUnder = (folder: string): string[] =>
  filesUnder(folder)
    .flatMap((path) => (path.endsWith(SPEC) ? path.slice(0, -SPEC.length) : []))
    .sort();

/** Markdown files in OpenSpec's layout. The folder is made only by a write. */
export class FolderStore implements Store {
  readonly kind: StoreKind = "openspec";
  readonly root: string;
  readonly #folder: string;
  readonly #transaction: Transaction;

  constructor(root: string, folder: string) {
    this.root = root;
    this.#folder = folder;
    this.#transaction = new Transaction(folder, (path) => this.#writable(path));
  }

  /** Undoes an archive that was killed half-way. */
  async recovered(): Promise<this> {
    await this.#transaction.recover();
    return this;
  }

  /** Where a write to this path lands. A link in a repository must not lead one out of the project. */
  #writable(path: string): string {
    const real = resolved(path);
    const within = (top: string): boolean => !/(^|\/)\.(\.|git)(\/|$)/i.test(relative(resolved(top), real));
    if ([this.#folder, this.root].some(within)) return real;
    throw new BadInput(`${this.#shown(path)} is a link to ${real}, outside the project. Replace it with a copy.`);
  }

  #write(path: string, text: string): void {
    writeWhole(this.#writable(path), text);
  }

  #shown(path: string): string {
    return relative(this.root, path);
  }

  #in(change: string, ...path: string[]): string {
    return join(this.#folder, "changes", changeName(change), ...path);
  }

  #artifact(change: string, artifact: Artifact): string {
    return this.#in(change, artifact === "explore" ? "exploration.md" : `${artifact}.md`);
  }

  #delta(change: string, capability: string): string {
    return this.#in(change, "specs", capabilityId(capability) + SPEC);
  }

  #spec(capability: string): string {
    return join(this.#folder, "specs", capabilityId(capability) + SPEC);
  }

  get #config(): string {
    const [usual, other] = [join(this.#folder, "config.yaml"), join(this.#folder, "config.yml")];
    return !existsSync(usual) && existsSync(other) ? other : usual;
  }

  #foldersIn(...path: string[]): string[] {
    const folder = join(this.#folder, ...path);
    return entriesOf(folder).filter((name) => isChangeName(name) && isFolder(join(folder, name)));
  }

  #deltas(change: string): Map<string, string> {
    return new Map(
      capabilitiesUnder(this.#in(change, "specs")).map((id) => [id, readExact(this.#delta(change, id)) ?? ""]),
    );
  }

  #state(change: string): ChangeState {
    return parseState(readExact(this.#in(change, STATE)), this.#shown(this.#in(change, STATE)));
  }

  ref = (change: string, artifact: Artifact): string => this.#shown(this.#artifact(change, artifact));
  deltaRef = (change: string, capability: string): string => this.#shown(this.#delta(change, capability));
  specRef = (capability: string): string => this.#shown(this.#spec(capability));

  get configRef(): string {
    return this.#shown(this.#config);
  }

  changes = async (): Promise<string[]> => this.#foldersIn("changes");
  archived = async (): Promise<string[]> => this.#foldersIn("changes", "archive");
  isOpen = async (change: string): Promise<boolean> => isFolder(this.#in(change));
  read = async (change: string, artifact: Artifact): Promise<string | undefined> =>
    readExact(this.#artifact(change, artifact));
  write = async (change: string, artifact: Artifact, text: string): Promise<void> =>
    this.#write(this.#artifact(change, artifact), text);
  deltas = async (change: string): Promise<Map<string, string>> => this.#deltas(change);
  state = async (change: string): Promise<ChangeState> => this.#state(change);
  capabilities = async (): Promise<string[]> => capabilitiesUnder(join(this.#folder, "specs"));
  spec = async (capability: string): Promise<string | undefined> => readExact(this.#spec(capability));
  config = async (): Promise<string | undefined> => readExact(this.#config);
  writeConfig = async (text: string): Promise<void> => this.#write(this.#config, text);

  async create(change: string): Promise<void> {
    if (isFolder(this.#in(change))) return;
    this.#write(this.#in(change, ".openspec.yaml"), `schema: spec-driven\ncreated: ${dayOf(Date.now())}\n`);
    mkdirSync(join(this.#folder, "specs"), { recursive: true });
  }

  async discard(change: string): Promise<void> {
    rmSync(join(this.#writable(dirname(this.#in(change))), change), { recursive: true, force: true });
  }

  async writeDeltas(change: string, deltas: ReadonlyMap<string, string>): Promise<void> {
    const files = [...deltas].map(([capability, text]) => [this.#delta(change, capability), text] as const);
    for (const [file, text] of files) this.#write(file, text);
    for (const capability of capabilitiesUnder(this.#in(change, "specs")).filter((id) => !deltas.has(id))) {
      const folder = dirname(this.#delta(change, capability));
      rmSync(this.#writable(folder) + SPEC);
      pruneFolders(folder, this.#in(change));
    }
  }

  async updateState(change: string, patch: ChangeState): Promise<void> {
    this.#write(this.#in(change, STATE), printState({ ...this.#state(change), ...patch }));
  }

  async options(change: string): Promise<ChangeOptions> {
    const file = this.#in(change, ".openspec.yaml");
    const text = readExact(file) ?? "";
    // Loading the YAML parser is a good part of an archive's time, and the usual file needs none.
    if (!/retire_capabilities|skip_specs/.test(text)) return { created: /^created:\W*([\d-]{10})/m.exec(text)?.[1] };
    return (await import("../config.ts")).parseChangeOptions({ file: this.#shown(file), text });
  }

  async strays(change: string): Promise<SpecFault[]> {
    const others = filesUnder(this.#in(change, "specs")).filter(
      (path) => !path.endsWith(SPEC) && /\.(md|markdown|txt)$/i.test(path),
    );
    const paths = [...others.map((path) => `specs/${path}`), "spec.md"];
    return paths.flatMap((path) => {
      const file = this.#in(change, path);
      const { lines } = scan({ file: this.#shown(file), text: readExact(file) ?? "" });
      const misnamed = /^specs\/(.*\/)?spec\.md$/i.test(path) ? lines[0] : undefined;
      const place = sectionsOf(lines).find(({ title }) => DELTA_TITLE.test(title))?.heading ?? misnamed;
      return place
        ? fault(place, "a delta in this file would not be merged", "Move it to specs/<capability>/spec.md.")
        : [];
    });
  }

  async evidence(
    change: string,
    capability: string,
    delta: Delta,
    entries: readonly Replacement[],
  ): Promise<Map<Replacement, Evidence>> {
    const [{ findEvidence }, { created }] = await Promise.all([import("./history.ts"), this.options(change)]);
    return findEvidence({ folder: this.#folder, change, capability, created }, delta, entries);
  }

  async related(words: string): Promise<Related[]> {
    const wanted = keywords(words);
    const folders = [
      ...(await this.changes()),
      ...(await this.archived()).toReversed().map((name) => `archive/${name}`),
    ];
    const scored = folders.map((folder) => {
      const file = join(this.#folder, "changes", folder, "proposal.md");
      const text = readExact(file) ?? "";
      const all = `${folder} ${text}`.toLowerCase();
      const found = {
        change: folder.replace(/^archive\/([\d-]{11})?/, ""),
        ref: this.#shown(file),
        excerpt: text.slice(0, 600),
      };
      return { found, score: wanted.filter((word) => all.includes(word)).length };
    });
    return scored
      .filter(({ score }) => score)
      .sort((a, b) => b.score - a.score)
      .slice(0, 5)
      .map(({ found }) => found);
  }

  async archive({ change, name, deltas, specs, states, config, report }: Closing): Promise<string | undefined> {
    const to = join(this.#folder, "changes", "archive", name);
    const rewrites = new Map<string, Rewrite>([...specs].map(([id, rewrite]) => [this.#spec(id), rewrite]));
    const put = (file: string, after: string): unknown => rewrites.set(file, { before: readExact(file), after });
    for (const [other, state] of states) put(this.#in(other, STATE), printState(state));
    if (config) rewrites.set(this.#config, config);
    if (report && !existsSync(this.#artifact(change, "archive-report")))
      put(this.#artifact(change, "archive-report"), report);
    await this.#transaction.commit(rewrites, this.#in(change), to, () => {
      const theirLock = join(dirname(to), ".openspec-archive.lock");
      if (existsSync(theirLock))
        throw new BadInput(`OpenSpec is archiving here. If it is not, delete ${this.#shown(theirLock)}.`);
      if (existsSync(to) || !isDeepStrictEqual(this.#deltas(change), deltas))
        throw changedMeanwhile(this.#shown(this.#in(change)));
    });
    return this.#shown(to);
  }
}

/** Leaves no file in the project, and nothing of a change once it ends: so it has no main specs and no archive. */
export class NoStore extends FolderStore {
  override readonly kind: StoreKind = "none";

  override async archive({ change, config }: Closing): Promise<undefined> {
    if (config?.after) await this.writeConfig(config.after);
    await this.discard(change);
  }
}
