import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { TestResult } from "../../domain/tests.ts";
import { findFiles } from "./files.ts";
import { broken, jsonLine, torn } from "./results.ts";
import type { Run } from "./runner.ts";

const BUILD_MESSAGE = /^\{"reason":"(compiler-|build-).*\n?/gm;
const HEADING = /^ +(?:Running (?:unittests )?(.+?\.rs) \((.+)\)|Doc-tests (\S+))$/m;
const SUMMARY = /^test result: (ok|FAILED)\. \d+ passed/gm;

interface Artifact {
  executable: string | null;
  target: { name: string; src_path: string; doctest: boolean };
}

export const withoutBuildMessages = (output: string): string => output.replace(BUILD_MESSAGE, "");

/** Source entries, by the name of the test program or of the library that was built from each. */
function sourcesIn(output: string): Map<string, string> {
  const sources = new Map<string, string>();
  for (const [line] of output.matchAll(BUILD_MESSAGE)) {
    const { executable, target } = jsonLine<Artifact>(line) ?? {};
    if (target && executable) sources.set(basename(executable), target.src_path);
    if (target?.doctest) sources.set(target.name.replaceAll("-", "_"), target.src_path);
  }
  return sources;
}

const withoutMode = (printed: string): string => printed.replace(/ - (should panic|compile fail|compile)$/, "");
const nameOf = (test: string): string =>
  test.includes(" (line ") ? test.replace(/( -)? \(line \d+\)/, "") : test.replaceAll("::", " > ");

/** Each test's last word. A test that prints while it runs, or that never ends, has none on its own line. */
function outcomesIn(text: string): Map<string, string | undefined> {
  const [listing = ""] = text.split(/^(?:failures|successes):$/m);
  const outcomes = new Map<string, string | undefined>();
  for (const [, test = "", rest = ""] of listing.matchAll(/^test (.+?) \.\.\. ?(.*)$/gm)) {
    outcomes.set(withoutMode(test), /^(ok$|FAILED$|ignored\b)/.exec(rest)?.[0]);
  }
  const hung = /^test (.+) has been running for over|^thread '(.+)' (?:\(\d+\) )?has overflowed its stack/gm;
  for (const [, slow, overflowed] of listing.matchAll(hung)) {
    const test = slow ?? overflowed ?? "";
    if (!outcomes.has(test) && test !== "main") outcomes.set(test, undefined);
  }
  return outcomes;
}

function readProgram(text: string, file: string): TestResult[] {
  const summaries = [...text.matchAll(SUMMARY)];
  const messages = new Map<string, string>();
  const sections = text.matchAll(/^---- (.+) stdout ----\n([\s\S]*?)(?=^---- .+ stdout ----$|^failures:$)/gm);
  for (const [, test = "", message = ""] of sections) messages.set(test, message);
  const lists = [...text.matchAll(/^failures:\n((?: {4}.+\n)+)/gm)];
  const failed = new Set(lists.flatMap(([, list = ""]) => list.trimEnd().split("\n")).map((line) => line.trim()));
  // Doc-tests can come as several runs under one heading.
  const runs = /\(line \d+\)/.test(text) ? text.split(/^(?=running \d+ tests?$)/m) : [text];
  const outcomes = new Map(runs.flatMap((run) => [...outcomesIn(run)]));
  for (const test of failed) outcomes.set(test, "FAILED");

  const crash = /^error: (doc)?test failed[\s\S]*/m.exec(text)?.[0];
  const finished = summaries.length > 0;
  // Tests end in any order, and doc-tests of one item are told apart only by theirs.
  const ordered = [...outcomes].sort(([a], [b]) => BY_NUMBER.compare(a, b));
  const tests = ordered.map(([test, outcome]): TestResult => {
    const word = outcome ?? (finished ? "ok" : "FAILED");
    const status = word === "ok" ? "pass" : word === "ignored" ? "skip" : "fail";
    const message = outcome ? messages.get(test) : `The test never finished.\n${crash ?? ""}`;
    return { file, name: nameOf(test), status, message };
  });
  const explained = tests.some((test) => test.status === "fail");
  if (crash) return explained && finished ? tests : [...tests, broken(file, text.slice(-1400))];
  if (finished) return explained || summaries.every(([, verdict]) => verdict === "ok") ? tests : torn(file, tests);
  // A program with its own harness prints what it likes.
  return /^running \d+ tests?$/m.test(text) ? torn(file, tests) : [];
}

const BY_NUMBER = new Intl.Collator("en", { numeric: true });

/** One entry for each target that didn't compile. */
function readBuild(text: string, root: string): TestResult[] {
  const failures = [...text.matchAll(/^error: could not compile `(.+?)`(?: \((\w+)(?: "(.+?)")?)?/gm)];
  if (failures.length === 0) return [];
  const manifests = findFiles(root, /^Cargo\.toml$/);
  const packageIn = (manifest: string): string | undefined =>
    /^\[package\][\s\S]*?^name\s*=\s*["'](.+?)["']/m.exec(readFileSync(manifest, "utf8"))?.[1];
  return failures.map(([, name, kind = "lib", target]) => {
    const folder = dirname(manifests.find((manifest) => packageIn(manifest) === name) ?? join(root, "Cargo.toml"));
    const entries: Record<string, string[]> = {
      lib: ["src/lib.rs"],
      bin: [`src/bin/${target}.rs`, "src/main.rs"],
      test: [`tests/${target}.rs`, `tests/${target}/main.rs`],
    };
    const file = entries[kind]?.map((entry) => join(folder, entry)).find(existsSync);
    return broken(file ?? folder, text.slice(text.search(/^error/m)));
  });
}

/** Stable Rust reports tests only as text. */
export function readCargo({ root, output }: Run): TestResult[] | undefined {
  const sources = sourcesIn(output);
  const [build = "", ...parts] = stripVTControlCharacters(withoutBuildMessages(output)).split(HEADING);
  const tests = [readBuild(build, root)];
  for (let at = 0; at < parts.length; at += 4) {
    const [printed, program, library, text = ""] = parts.slice(at, at + 4);
    const file = sources.get(program ? basename(program) : (library ?? "").replaceAll("-", "_"));
    tests.push(readProgram(text, file ?? printed ?? "src/lib.rs"));
  }
  const ran = parts.length > 0 && /^running \d+ tests?$/m.test(output);
  return ran || tests.some((found) => found.length > 0) ? tests.flat() : undefined;
}
