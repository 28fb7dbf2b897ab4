import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { clip } from "../domain/wording.ts";
import { Runs } from "../journal/runs.ts";
import type { RunState } from "../journal/state.ts";
import { repositoryOf } from "../lifecycle/own.ts";
import { surroundingsOf } from "../workspace/git/checkout.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { Location } from "../workspace/location.ts";
import type { Secrets } from "../workspace/sandbox/secrets.ts";
import { changedFiles, diffOf, rangeOf } from "./changes.ts";
import { pictureInside, readInside } from "./files.ts";
import { follow, type Reading } from "./reader.ts";
import type { ChangedFile, Kind, Resources } from "./resources.ts";
import { runView } from "./run-view.ts";
import { taskView } from "./task-view.ts";
import { timeView } from "./time-view.ts";

const LARGEST_LOG = 200_000;

/** The command that the terminal would suggest next. */
export type NextCommand = (state: RunState) => string | undefined;

export type RunKind = Exclude<Kind, "runs">;

/** Answers what the page asks about one run. An answer is undefined where there is no such thing. */
export interface RunSource {
  read(): Reading;
  get<K extends RunKind>(kind: K, name?: string): Promise<Resources[K] | undefined>;
}

export function runSource(location: Location, id: string, next: NextCommand): RunSource {
  const runs = new Runs(location.store);
  const read = follow(runs, id);
  let opened: Promise<Repository> | undefined;
  let known: Promise<Secrets> | undefined;
  let listed: { range: string; files: Promise<ChangedFile[]> } | undefined;
  const repository = (): Promise<Repository> => (opened ??= repositoryOf(location, read().state));
  // The journal was redacted as it was written. Commits never are.
  const secrets = (): Promise<Secrets> =>
    (known ??= repository()
      .then(surroundingsOf)
      .then((all) => all.secrets));

  const answers: { [K in RunKind]: (name: string) => Promise<Resources[K] | undefined> } = {
    run: async () => runView(read(), next(read().state)),
    task: async (name) => taskView(read(), name),
    time: async () => timeView(read()),
    async files() {
      const git = await repository();
      const range = await rangeOf(git, read().state);
      if (!range) return [];
      if (listed?.range !== `${range}`) listed = { range: `${range}`, files: changedFiles(git, range) };
      return listed.files;
    },
    async diff(task) {
      const [git, { state }] = [await repository(), read()];
      const range = await rangeOf(git, state, task);
      return range ? (await secrets()).redact(await diffOf(git, range, state, task)) : [];
    },
    async log(name) {
      const [, run = "", file = ""] = /^([^/]+)\/logs\/([^/]+)$/.exec(name) ?? [];
      const bytes = runs.ids().includes(run) ? await readInside(join(runs.folder(run), "logs"), file) : undefined;
      return bytes && clip((await secrets()).redact(stripVTControlCharacters(bytes.toString())), LARGEST_LOG);
    },
    screenshot: (name) => pictureInside(runs.folder(id), name),
  };
  return { read, get: (kind, name = "") => answers[kind](name) };
}
