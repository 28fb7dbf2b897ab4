import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TestResult } from "../../domain/tests.ts";
import { type Flags, withoutPaths } from "./arguments.ts";
import { findFiles } from "./files.ts";
import { broken, jsonLine, torn } from "./results.ts";
import type { Run, Runner } from "./runner.ts";
import { programOf, quoted, texts, values } from "./shell.ts";

const FLAGS: Flags = {
  valued: `-run -skip -count -timeout -tags -p -parallel -cpu -shuffle -vet -mod -ldflags -gcflags -exec -bench
    -benchtime -covermode -coverpkg -coverprofile`,
  plain: "-v -race -short -cover -failfast -json -trimpath -benchmem -fullpath -a -x",
  unsafe: "-C -c",
};

interface Event {
  Action: string;
  Package: string;
  Test: string;
  Output: string;
  ImportPath: string;
  FailedBuild: string;
}

interface Entry {
  status?: TestResult["status"];
  output: string;
}

interface Package extends Entry {
  tests: (Entry & { name: string })[];
  latest: Map<string, Entry>;
}

function eventOf(line: string): Partial<Event> | undefined {
  const event = jsonLine<Event>(line);
  return typeof event?.Action === "string" && (event.Package ?? event.ImportPath) ? event : undefined;
}

function readPackages(output: string): Map<string, Package> {
  const packages = new Map<string, Package>();
  const named = (name: string): Package =>
    packages.getOrInsertComputed(name, () => ({ output: "", tests: [], latest: new Map() }));
  let compiler = "";
  for (const line of output.split("\n")) {
    const event = eventOf(line);
    if (!event?.Package) {
      // Before Go 1.24, build failures are plain text even with -json.
      const unbuilt = /^FAIL\t(\S+) \[(build|setup) failed\]$/.exec(line)?.[1];
      if (unbuilt) Object.assign(named(unbuilt), { status: "fail", output: compilerSaid(compiler, unbuilt) });
      else compiler += event ? (event.Output ?? "") : `${line}\n`;
      continue;
    }
    const { Action: action, Test: test, Output: text } = event;
    const owner = named(event.Package);
    if (test && action === "run") {
      const started = { name: test, output: "" };
      owner.tests.push(started);
      owner.latest.set(test, started);
    }
    // Before Go 1.20, an ending that follows output with no final newline gets no event.
    const [, word, ended = ""] = /\S *--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)\n$/.exec(text ?? "") ?? [];
    const unseen = owner.latest.get(ended);
    if (unseen) unseen.status ??= word?.toLowerCase() as Entry["status"];
    const entry = test ? owner.latest.get(test) : owner;
    if (!entry) continue;
    if (text && !/^\s*(=== [A-Z]+|--- [A-Z]+:) /.test(text)) entry.output += text;
    if (event.FailedBuild) entry.output = compilerSaid(compiler, event.FailedBuild.split(" ")[0] ?? "");
    if (action === "pass" || action === "fail" || action === "skip") entry.status = action;
  }
  return packages;
}

/** The compiler's complaints about one package, or all of them if it failed because of another. */
function compilerSaid(text: string, name: string): string {
  const own = text.split(/^(?=# )/m).filter((block) => block.split(/\s/)[1]?.replace(/_test$/, "") === name);
  return own.join("") || text;
}

/** Finds a package's folder through the go.mod files, and a test's file through its declaration. */
function locator(root: string): (name: string) => { folder: string; fileOf: Map<string, string> } {
  const files = findFiles(root, /^go\.mod$|_test\.go$/);
  const modules = files
    .filter((file) => file.endsWith("go.mod"))
    .map((file) => ({ file, path: /^module\s+"?([^\s"]+)/m.exec(readFileSync(file, "utf8"))?.[1] ?? "" }))
    .sort((a, b) => b.path.length - a.path.length);
  return (name) => {
    const module = modules.find(({ path }) => `${name}/`.startsWith(`${path}/`));
    const folder = module ? join(dirname(module.file), name.slice(module.path.length)) : undefined;
    const fileOf = new Map<string, string>();
    // Files that are named on the command line belong to no package.
    for (const file of files.filter((path) => folder === undefined || dirname(path) === folder)) {
      for (const [, test = ""] of readFileSync(file, "utf8").matchAll(/^func\s+([^\s(]+)\s*\(/gm)) {
        fileOf.set(test, fileOf.has(test) ? (folder ?? root) : file);
      }
    }
    return { folder: folder ?? root, fileOf };
  };
}

function read({ root, output }: Run): TestResult[] | undefined {
  // Without -json, as under make, the build failures would be all that could be read.
  if (!output.includes('"Action":') && /^(ok {2}\t|--- FAIL: )/m.test(output)) return undefined;
  const packages = readPackages(output);
  if (packages.size === 0) return undefined;
  const locate = locator(root);
  return [...packages].flatMap(([name, { status, output: said, tests }]) => {
    const { folder, fileOf } = locate(name);
    const results = tests
      // A benchmark reports no ending unless it fails.
      .filter((test) => test.status || !test.name.startsWith("Benchmark"))
      .map(
        (test): TestResult => ({
          file: fileOf.get(test.name.split("/")[0] ?? "") ?? folder,
          name: test.name.replaceAll("/", " > "),
          status: test.status ?? "fail",
          message: test.status ? test.output : `The test never finished.\n${test.output}${said}`,
        }),
      );
    const explained = results.some((test) => test.status === "fail");
    // Older versions give a package that dies in a test no ending of its own.
    if (!status && !tests.some((test) => /^FAIL\t/m.test(test.output))) return torn(folder, results);
    return status === "fail" && !explained ? [...results, broken(folder, said)] : results;
  });
}

export const go: Runner = {
  match(words) {
    const at = words[1] === "-C" ? 3 : 1;
    return programOf(words[0]) === "go" && words[at] === "test" ? at + 1 : 0;
  },

  instrument({ args }) {
    // -C has to come first.
    const first = args[0]?.value ?? "";
    const at = first === "-C" ? 2 : first.startsWith("-C=") ? 1 : 0;
    // An old failure must not end the run, or it would hide new ones.
    const kept = args.filter(({ value }) => !/^--?(test\.)?failfast(=|$)/.test(value));
    return texts(kept).toSpliced(at, 0, "-json", "-count=1", "-failfast=false");
  },

  read,

  readable: (output) =>
    output.replace(/^\{"(Time|Action|ImportPath)":.*\n?/gm, (line) => {
      const event = eventOf(line);
      return event ? (event.Output ?? "").replace(/^=== [A-Z]+ .*\n/, "") : line;
    }),

  narrow({ head, args }, files) {
    const at = values(args).indexOf("-args");
    const end = at < 0 ? args.length : at;
    const flags = withoutPaths(args.slice(0, end), FLAGS);
    const folders = new Set(files.filter((file) => file.endsWith("_test.go")).map(dirname));
    if (!flags || folders.size === 0 || values(head).includes("-C")) return undefined;
    const packages = [...folders].map((folder) => quoted(folder === "." ? folder : `./${folder}`));
    return [...flags, ...packages, ...texts(args.slice(end))];
  },
};
