import { existsSync } from "node:fs";
import { unescape as percentDecode, escape as percentEncode } from "node:querystring";
import { parseEnv } from "node:util";

const SECRET_NAME =
  /(^|_)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASS|PASSPHRASE|KEY|APIKEY|AUTHTOKEN|CREDENTIALS?|AUTH|PAT|DSN|COOKIE|CUSTOM_HEADERS)(_|$)/i;
const PROVIDER =
  /^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE_(API|APPLICATION|GENERATIVE)|AZURE_OPENAI|OPENROUTER|AWS_BEARER|MISTRAL|DEEPSEEK|GROQ|XAI)_/;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name) && !name.startsWith("GIT_CONFIG_");

/** A variable that holds the key to a model provider. */
export const isProviderKey = (name: string): boolean => PROVIDER.test(name) && isSecretName(name);

/** Values such as `postgres` or `/run/agent` are ordinary text too: hiding them would garble prompts and logs. */
const isTelling = (value: string): boolean =>
  value.length >= 8 && !/^([a-z]{1,11}|\d{1,11})$/.test(value) && !(value.startsWith("/") && isPath(value));

/** A key in base64 can begin with a slash too, but mixes capitals and digits. */
const isPath = (value: string): boolean => existsSync(value) || !(/[A-Z]/.test(value) && /\d/.test(value));

/** The passwords and tokens in an address. */
function inAddress(value: string): string[] {
  const password = /^[\w+.-]+:\/\/[^/@:]*:([^/]+)@/.exec(value)?.[1];
  const query = new URLSearchParams(/^[\w+.:-]+:\/\/[^?]*\?(.*)/.exec(value)?.[1]);
  return [...(password ? [password] : []), ...[...query].flatMap(([name, one]) => (isSecretName(name) ? one : []))];
}

/** The ways in which a program may print a value: as it is, in JSON, in an address, out of one, or line by line. */
const spellings = (value: string): string[] => [
  value,
  JSON.stringify(value).slice(1, -1),
  percentEncode(value),
  percentDecode(value),
  ...value.split("\n").filter((line) => line.length >= 32 && !line.startsWith("-----")),
];

function secretsIn(
  variables: NodeJS.Dict<string>,
  isSecret: (name: string, value: string) => boolean,
): [string, string][] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const parts = inAddress(value);
    const secrets = parts.length || !isSecret(name, value) ? parts : [value];
    return [...new Set(secrets.filter(isTelling).flatMap(spellings))].map((one): [string, string] => [one, name]);
  });
}

/** The secret values in the environment and in the project's ignored `.env` files. */
export class Secrets {
  readonly #names: [value: string, name: string][];

  constructor(envTexts: readonly string[]) {
    const looksRandom = (value: string): boolean => /^(?=.*\d)(?=.*[a-z])[\w+/=-]{16,}$/i.test(value);
    const local = envTexts.flatMap((text) =>
      secretsIn(parseEnv(text) as NodeJS.Dict<string>, (name, value) => isSecretName(name) || looksRandom(value)),
    );
    this.#names = [...secretsIn(process.env, isSecretName), ...local].sort(([a], [b]) => b.length - a.length);
  }

  found(text: string): { value: string; name: string }[] {
    return this.#names.filter(([value]) => text.includes(value)).map(([value, name]) => ({ value, name }));
  }

  /** A copy of any JSON value, with each secret replaced by its variable's name. */
  redact<T>(data: T): T {
    const clean = (text: string): string =>
      this.#names.reduce((rest, [value, name]) => rest.replaceAll(value, () => `[secret ${name}]`), text);
    if (typeof data === "string") return clean(data) as T;
    return (
      data && JSON.parse(JSON.stringify(data, (_key, value) => (typeof value === "string" ? clean(value) : value)))
    );
  }
}
