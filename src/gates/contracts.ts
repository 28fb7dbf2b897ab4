import { isProse, isTestFile, isTestSide } from "../domain/paths.ts";
import type { Outcome } from "../domain/verdict.ts";
import { bullets, count } from "../domain/wording.ts";
import { defines, hasFunctions } from "./code/names.ts";
import { type Subject, skip } from "./gate.ts";
import { declaredIn } from "./test-changes.ts";

const PLACEHOLDER = /not (yet )?(built|implemented)|NotImplemented|unimplemented!|todo!|\b(TODO|stub)\b/i;

const IDENTIFIER = /^[A-Za-z_$][\w$]*((\.|::|#)[A-Za-z_$][\w$]*)*$/;
/** A word, then a path, a flag or a script among plain words: `node src/cli.js list`, `GET /health`, `tool --json`. */
const COMMAND_LINE = /^[\w./-]+ ([\w.|<>[\]-]+ )*(\[?--?[a-z]|[\w.-]*\/[\w:{]|[\w-]+\.([cm]?[jt]s|py|sh|rb)\b)/;

/** A program or a route has a name too, which no file need define. */
export const isNameInCode = (name: string, signature = ""): boolean =>
  IDENTIFIER.test(name) && !COMMAND_LINE.test(signature);

function stubLeft(path: string, stub: string, text: string | undefined): boolean {
  if (text === undefined) return false;
  const lines = (source: string): string[] =>
    source
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  // A stub of types or constants alone can be the finished file.
  if (lines(stub).join() === lines(text).join()) return PLACEHOLDER.test(stub) || hasFunctions(path, stub);
  const throwing = lines(stub).filter(
    (line) => PLACEHOLDER.test(line) && /\b(throw|raise|panic|todo|unimplemented)\b/.test(line),
  );
  const statement = (line: string): string =>
    line.slice(line.search(/\b(throw|raise|panic|todo|unimplemented)\b/)).replace(/[\s;}'"`]/g, "");
  const present = new Set(
    lines(text)
      .filter((line) => PLACEHOLDER.test(line))
      .map(statement),
  );
  return throwing.some((line) => present.has(statement(line)));
}

/** What the plan says is produced exists, and no stub is left. */
export async function contracts({ checker, commit, after, promises }: Subject): Promise<Outcome> {
  const stubs = Object.entries(promises.stubs);
  if (!promises.contracts.length && !stubs.length) return skip("The plan names no contract or stub.");
  const unchanged = [...Object.keys(promises.stubs), ...(promises.earlier ?? [])].filter((path) => !after.has(path));
  const texts = new Map([...after, ...(await checker.site.repository.read(commit, unchanged))]);
  // A test that defines the name for itself gives it to nobody, unless tests are all that the change is.
  const hasCode = [...texts.keys()].some((path) => !isTestSide(path) && !isProse(path));
  const homes = [...texts].filter((file) => !hasCode || !isTestFile(file[0]) || !declaredIn([file]).length);
  const exists = (name: string): boolean =>
    homes.some(([path, text]) => {
      const word = name.split(/\.|::|#/).at(-1) as string;
      if (path === name || (path.split(/[/.]/).includes(name) && !hasFunctions(path, text))) return true;
      if (!text.includes(word) || isProse(path)) return false;
      // A name in quotes may be a command, an event or a field, which code doesn't declare.
      return (
        (defines(path, text, word) ?? true) ||
        (!isTestSide(path) && new RegExp(`["'\`]${word.replaceAll("$", "\\$")}["'\`]`).test(text))
      );
    });
  const names = promises.contracts.map(({ name }) => name.replace(/\(\)$/, ""));
  const checkable = names.filter((name, i) => isNameInCode(name, promises.contracts[i]?.signature));
  const problems = [
    ...checkable
      .filter((name) => !exists(name))
      .map((name) => `\`${name}\` is in the plan's contracts, but no changed file defines it`),
    ...stubs
      .filter(([path, stub]) => stubLeft(path, stub, texts.get(path)))
      .map(([path]) => `${path} still holds its stub`),
  ];
  const notes = names
    .filter((name) => !checkable.includes(name))
    .map((name) => `"${name}" is not a name in code, so only tests show that it exists.`);
  if (problems.length)
    return {
      status: "fail",
      summary: `${problems[0]}.`,
      detail: problems.length > 1 ? bullets(problems) : undefined,
      notes,
    };
  return { status: "pass", summary: `${count(checkable.length, "produced name")} found, and no stub is left.`, notes };
}
