import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { type Command, forEachChild, type Pipeline, parse, type Redirection, type SyntaxNode } from "unbash";
import { operandsOf, optionValue } from "./arguments.ts";
import { programName, wrapped } from "./wrappers.ts";

/** One program that a command line starts, and the circumstances in which it runs. */
export interface Invocation {
  /** "" for a bare redirect. */
  program: string;
  args: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
  /** Undefined after a `cd` that we can't follow. */
  cwd: string | undefined;
  /** In a loop with no fixed end. */
  repeated: boolean;
  /** Its standard output goes to /dev/null. */
  silenced: boolean;
  /** The invocations whose output becomes its arguments. */
  sources: Invocation[];
}

interface Scope {
  /** What a subshell copies and `cd` changes. */
  shell: { cwd: string | undefined };
  repeated: boolean;
  silenced: boolean;
  /** The earlier stages of the pipeline. */
  piped: Invocation[];
  /** The invocations whose output each variable holds. */
  variables: Map<string, Invocation[]>;
}

/** Stands before each word whose value only the running shell knows. It is white space to whatever parses it again. */
const UNKNOWN = "\t";

/** Every program that the command line would start, those inside wrappers and substitutions included. */
export function invocationsOf(command: string, cwd: string): Invocation[] {
  return visit(parse(command), { shell: { cwd }, repeated: false, silenced: false, piped: [], variables: new Map() });
}

/** The absolute path that a word names, if that can be known without running anything. */
export function pathOf(word: string | undefined, cwd: string | undefined): string | undefined {
  if (!word || word.startsWith(UNKNOWN)) return undefined;
  const path = word.replace(/^~(?=\/|$)/, () => homedir());
  if (isAbsolute(path)) return resolve(path);
  return cwd && resolve(cwd, path);
}

const subshell = (scope: Scope): Scope => ({ ...scope, shell: { ...scope.shell } });

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}

const visitChildren = (node: SyntaxNode, scope: Scope): Invocation[] =>
  childrenOf(node).flatMap((child) => visit(child, scope));

function visit(node: SyntaxNode, scope: Scope): Invocation[] {
  switch (node.type) {
    case "Script":
      return node.errors?.length ? [] : visitChildren(node, scope);
    case "Command":
      return visitCommand(node, scope);
    case "Pipeline":
      return visitPipeline(node, scope);
    case "Statement":
      return visitChildren(node, node.background ? subshell(scope) : scope);
    case "Subshell":
    case "Function":
      return visitChildren(node, subshell(scope));
    case "CommandExpansion":
    case "ProcessSubstitution":
      return visitChildren(node, { ...subshell(scope), silenced: false });
    case "While":
      return visitChildren(node, { ...scope, repeated: true });
    case "ArithmeticFor":
      return visitChildren(node, { ...scope, repeated: scope.repeated || !node.test });
    case "For":
      return [...assign(node.name.value, node.wordlist ?? [], scope), ...visit(node.body, scope)];
    case "Assignment":
      return assign(node.name, [node.value], scope);
    case "Redirected":
      return [
        redirecting(node.redirects, scope),
        ...visitChildren(node, { ...scope, silenced: silences(node.redirects, scope) }),
      ];
    default:
      return visitChildren(node, scope);
  }
}

function assign(name: string, values: readonly SyntaxNode[], scope: Scope): Invocation[] {
  const found = values.flatMap((value) => visit(value, scope));
  scope.variables.set(name, found);
  return found;
}

function visitPipeline({ commands }: Pipeline, scope: Scope): Invocation[] {
  const found: Invocation[] = [];
  for (const stage of commands) {
    const silenced = scope.silenced && stage === commands.at(-1);
    const stageScope = commands.length > 1 ? subshell(scope) : scope;
    found.push(...visit(stage, { ...stageScope, silenced, piped: [...scope.piped, ...found] }));
  }
  return found;
}

function visitCommand(command: Command, scope: Scope): Invocation[] {
  const substituted = visitChildren(command, scope);
  const words = [...(command.name ? [command.name] : []), ...command.args].map(wordValue);
  const variables = [...words.join(" ").matchAll(/\$\{?(\w+)/g)];
  const sources = [...substituted, ...variables.flatMap(([, name = ""]) => scope.variables.get(name) ?? [])];
  const inner = { ...scope, silenced: silences(command.redirects, scope) };
  return [...substituted, redirecting(command.redirects, scope), ...start(words, sources, inner, inputOf(command))];
}

/** The invocation that `words` spell, followed by all that it wraps. */
function start(words: string[], sources: Invocation[], scope: Scope, input: string | undefined): Invocation[] {
  const [name, ...args] = words;
  if (name === undefined) return [];
  const program = programName(name.trim());
  const { shell, repeated, silenced } = scope;
  const invocation = { program, args, outputs: [], cwd: shell.cwd, repeated, silenced, sources };
  if (/^(cd|pushd|popd)$/.test(program))
    shell.cwd = args[0] === "-" ? undefined : pathOf(operandsOf(args)[0], shell.cwd);
  if (program === "read") for (const variable of operandsOf(args)) scope.variables.set(variable, scope.piped);

  const inner = wrapped(program, args, input);
  if (inner === undefined) return [invocation];
  const innerScope = /^(eval|command|builtin)$/.test(program) ? scope : wrappedScope(invocation, scope);
  if (typeof inner === "string") return [invocation, ...visit(parse(inner), innerScope)];
  return [invocation, ...start(inner, program === "xargs" ? [...sources, ...scope.piped] : sources, innerScope, input)];
}

function wrappedScope({ program, args, cwd }: Invocation, scope: Scope): Scope {
  const directory = program === "env" ? optionValue(args.slice(0, 2), ["-C", "--chdir"]) : undefined;
  const shell = { cwd: directory ? pathOf(directory, cwd) : cwd };
  return { ...scope, shell, repeated: scope.repeated || program === "watch" };
}

const expands = (node: SyntaxNode): boolean =>
  /Expansion$|Substitution$/.test(node.type) || childrenOf(node).some(expands);

function wordValue(word: Command["args"][number]): string {
  if (word.type === "Assignment") return word.text;
  return expands(word) ? UNKNOWN + word.value : word.value;
}

function inputOf({ redirects }: Command): string | undefined {
  const input = redirects.findLast((redirect) => redirect.type !== "Redirect");
  return input?.type === "HereDoc" ? input.body.text : input?.target?.value;
}

function redirecting(redirects: readonly Redirection[], { shell }: Scope): Invocation {
  const outputs = redirects.flatMap((redirect) => {
    if (redirect.type !== "Redirect" || !redirect.target || !redirect.operator.includes(">")) return [];
    return redirect.operator === ">&" && /^(\d+-?|-)$/.test(redirect.target.value) ? [] : [wordValue(redirect.target)];
  });
  return { program: "", args: [], outputs, cwd: shell.cwd, repeated: false, silenced: false, sources: [] };
}

function silences(redirects: readonly Redirection[], scope: Scope): boolean {
  const discarded = new Map([["1", scope.silenced]]);
  for (const redirect of redirects) {
    if (redirect.type !== "Redirect" || !redirect.operator.includes(">")) continue;
    const descriptor = redirect.descriptor?.type === "FileDescriptor" ? String(redirect.descriptor.value) : "1";
    const target = redirect.target?.value ?? "";
    discarded.set(descriptor, target === "/dev/null" || (redirect.operator === ">&" && !!discarded.get(target)));
  }
  return discarded.get("1") === true;
}
