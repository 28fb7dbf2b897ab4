import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Where Python's and Rust's packages come from. JavaScript's and Go's tools are asked where theirs do. */
export const PACKAGE_HOSTS = ["pypi.org", "files.pythonhosted.org", "crates.io", "*.crates.io"];

/** Coding programs that may be the command agent: their provider, and their login under the home folder. */
export const KNOWN_AGENTS: Record<string, { hosts: string[]; login: string[] }> = {
  claude: { hosts: ["*.anthropic.com", "*.claude.com"], login: [".claude", ".claude.json"] },
  codex: { hosts: ["*.openai.com", "chatgpt.com"], login: [".codex"] },
  gemini: {
    hosts: ["generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com"],
    login: [".gemini"],
  },
};

/** How to ask each program where its packages come from. */
const QUESTIONS = [
  ["npm", "config", "list", "--long"],
  ["yarn", "config", "get", "registry"],
  ["go", "env", "GOPROXY", "GOSUMDB"],
  ["python3", "-m", "pip", "config", "list"],
] as const;

/** Programs with no way to ask are looked up in their settings. */
const settingsFiles = (): string[] => [
  join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "uv", "uv.toml"),
  join(process.env.CARGO_HOME || join(homedir(), ".cargo"), "config.toml"),
];

const REGISTRY_VARIABLE = /^(UV_(DEFAULT_|EXTRA_)?INDEX(_URL)?|YARN_NPM_REGISTRY_SERVER|CARGO_REGISTRIES_\w+_INDEX)$/;

export const isLocal = ({ hostname }: URL): boolean => ["127.0.0.1", "localhost"].includes(hostname);

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === "https:" ? 443 : 80));

/** The registries that the user's own tools are set to use. Asked outside any project, whose files can't add one. */
export async function configuredRegistries(cwd: string): Promise<URL[]> {
  const asked = QUESTIONS.map(async ([program, ...args]) => {
    const { stdout } = await promisify(execFile)(program, args, { cwd, timeout: 60_000 });
    return program === "npm" ? (stdout.match(/^(@.+:)?registry = .*/gm) ?? []).join("\n") : stdout;
  });
  const answers = [...asked, ...settingsFiles().map((file) => readFile(file, "utf8"))];
  const text = [
    ...(await Promise.all(answers.map((answer) => answer.catch(() => "")))),
    ...Object.entries(process.env).flatMap(([name, value]) => (REGISTRY_VARIABLE.test(name) ? [value] : [])),
  ]
    .join("\n")
    .replace(/^\s*#.*|^.*proxy\s*=.*/gm, "");
  const urls = [
    ...(text.match(/https?:\/\/[^\s"',|\\]+/g) ?? []),
    ...(text.match(/^[\w.-]+\.\w+$/gm) ?? []).map((host) => `https://${host}`),
  ];
  return urls.filter((url) => URL.canParse(url)).map((url) => new URL(url));
}
