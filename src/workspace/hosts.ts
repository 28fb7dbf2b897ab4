import { execFile } from "node:child_process";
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

const QUESTIONS = [
  ["npm", "config", "list", "--long"],
  ["yarn", "config", "get", "registry"],
  ["go", "env", "GOPROXY", "GOSUMDB"],
  ["python3", "-m", "pip", "config", "list"],
] as const;

/** The registries that the user's own tools are set to use. Asked outside any project, whose files can't add one. */
export async function configuredRegistries(cwd: string): Promise<Set<string>> {
  const answers = await Promise.all(
    QUESTIONS.map(([program, ...args]) =>
      promisify(execFile)(program, args, { cwd, timeout: 10_000 }).then(
        ({ stdout }) => (program === "npm" ? (stdout.match(/^(@.+:)?registry = .*/gm) ?? []).join("\n") : stdout),
        () => "",
      ),
    ),
  );
  const text = [...answers, process.env.UV_INDEX_URL, process.env.UV_DEFAULT_INDEX].join("\n");
  const urls = [
    ...(text.match(/https?:\/\/[^\s"',|]+/g) ?? []),
    ...(text.match(/^[\w.-]+\.\w+$/gm) ?? []).map((host) => `https://${host}`),
  ];
  return new Set(
    urls
      .filter((url) => URL.canParse(url))
      .map((url) => new URL(url))
      .map(({ hostname, port, protocol }) => `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`),
  );
}
