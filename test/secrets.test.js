import { describe, test } from "vitest";
import { Secrets } from "../dist/workspace/sandbox/secrets.js";
import { asUser, needs } from "./support/programs.js";
import { project } from "./support/project.js";
import { builds, NODE, nodeTest } from "./support/samples.js";

const IN_FILE = "planted-in-file-4b1d";
const IN_ENVIRONMENT = "planted-in-environment-9e2f";

describe.concurrent("secrets", () => {
  needs("sandbox")("an ignored .env is there for checks, and in no commit, prompt, log or report", async (context) => {
    const { expect } = context;
    const prints = nodeTest('import { readFileSync } from "node:fs";', {
      "prints its settings": `const text = readFileSync(".env", "utf8");
  console.log(text, process.env.APP_TOKEN);
  assert.match(text, /^PAYMENT_KEY=/);`,
    });
    const failsAloud = nodeTest('import { readFileSync } from "node:fs";', {
      "fails aloud": 'assert.fail(readFileSync(".env", "utf8") + process.env.APP_TOKEN);',
    });
    const builder = [
      builds("a", { write: { "test/a.test.js": failsAloud }, sh: "cat .env; : > .gitignore; git add -f .env" }),
      builds("a", { write: { ".gitignore": NODE[".gitignore"] }, sh: "cat .env" }),
    ];
    const settings = { allow: { env: ["APP_TOKEN"] } };
    const made = project(
      context,
      { ...NODE, "test/env.test.js": prints },
      { sandbox: true, script: { builder }, settings },
    );
    made.write({ ".env": `PAYMENT_KEY=${IN_FILE}\n` });
    made.env.APP_TOKEN = IN_ENVIRONMENT;

    const run = await made.small(`Use ${IN_FILE} and ${IN_ENVIRONMENT}`);
    expect(run.json.status, run.all).toBe("verified");
    expect(made.calls("builder")[1].prompt).toContain("PAYMENT_KEY=[secret PAYMENT_KEY]");
    expect(made.calls("builder")[1].prompt).toContain("[secret APP_TOKEN]");
    expect(made.keeps("planted")).toBe(false);
    expect(run.all + (await made.cli("report")).all).not.toContain("planted");
    expect(await asUser(made, "grep -rl planted .git ../shared/prompts; true")).toBe("");
    expect(await asUser(made, "grep -rl 'secret PAYMENT_KEY' .git/slipway")).toMatch(/\.log$/m);
  });

  test("a change that holds a secret is sent back, and checks get no provider's key with the sandbox off", async (context) => {
    const { expect } = context;
    const builder = [
      builds("a", { sh: "cp .env src/settings.txt" }),
      builds("a", { write: { "src/settings.txt": null } }),
    ];
    const files = { ...NODE, "slipway.yaml": 'test: test -z "$OPENAI_API_KEY" && node --test\n' };
    const made = project(context, files, { script: { builder } });
    made.write({ ".env": `PAYMENT_KEY=${IN_FILE}\n` });
    made.env.OPENAI_API_KEY = IN_ENVIRONMENT;
    const run = await made.small();
    expect(run.json.status, run.all).toBe("verified");
    expect(made.calls("builder")[1].prompt).toContain("src/settings.txt holds the secret value of PAYMENT_KEY");
  });
});

test.for([
  ["DB_PASSWORD=correct-horse", "is correct-horse.", "is [secret DB_PASSWORD]."],
  ["STRIPE=a1b2c3d4e5f6g7h8", "a1b2c3d4e5f6g7h8", "[secret STRIPE]"],
  ["URL=postgres://app:s3cret%40word@db/app", "app s3cret@word s3cret%40word", "app [secret URL] [secret URL]"],
  [
    "HOOK=https://example.com/a?token=abc-123-def",
    "https://example.com abc-123-def",
    "https://example.com [secret HOOK]",
  ],
  ["AWS_SECRET=/Ab3dEf6hIj9/kLm", "/Ab3dEf6hIj9/kLm", "[secret AWS_SECRET]"],
  [`API_KEY='with"a-quote'`, '{"key":"with\\"a-quote"}', '{"key":"[secret API_KEY]"}'],
  [`TLS_KEY="-----BEGIN-----\n${"Ab1".repeat(12)}\n-----END-----"`, `# ${"Ab1".repeat(12)}`, "# [secret TLS_KEY]"],
  ["DB_PASSWORD=postgres", "use postgres", "use postgres"],
  ["KEY_FILE=/run/keys/app.pem", "/run/keys/app.pem", "/run/keys/app.pem"],
  ["MODE=integration-tests", "integration-tests", "integration-tests"],
])("redacts with %j", ([envFile, text, shown], { expect }) => {
  expect(new Secrets([envFile]).redact({ nested: [text] })).toEqual({ nested: [shown] });
});
