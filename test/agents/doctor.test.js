import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "vitest";
import { bash, claudeProject, refusal, submit } from "../support/claude.js";
import { needs } from "../support/programs.js";
import { outcomes, writeFiles } from "../support/project.js";

describe.concurrent("doctor", () => {
  test("names each thing that is wrong with its cure, and then makes no live call", async (context) => {
    const { expect } = context;
    const user = await claudeProject(context, {}, {}, { init: false, sandbox: true });
    writeFiles(user.top, {
      "bin/git": "#!/bin/sh\ntest $1 = --version && echo git version 2.30.2\n",
      "bin/bwrap": "#!/bin/sh\necho 'no user namespaces' >&2\nexit 1\n",
    });
    const env = { PATH: [join(user.top, "bin"), user.env.PATH].join(delimiter), ANTHROPIC_API_KEY: undefined };
    const doctor = await user.start(["doctor", "--live", "--json"], { env });
    expect([doctor.exit, doctor.json.ok]).toEqual([1, false]);
    const { git, agent, sandbox, "live call": live } = outcomes(doctor);
    expect(git).toMatch(/^failed: .*2\.38.*2\.30\.2.*Upgrade git/);
    expect(agent).toMatch(/^failed: .*no login.*ANTHROPIC_API_KEY/);
    if (process.platform === "linux") expect(sandbox).toMatch(/^failed: .*Install bubblewrap.*--no-sandbox/);
    expect(live).toMatch(/^failed: Not made/);
    expect(user.requests()).toEqual([]);
  });

  needs("sandbox")("spends nothing, but with --live proves the login by one sandboxed call", async (context) => {
    const { expect } = context;
    let answer = { blocks: [bash("touch proof ~/escaped"), submit()] };
    const user = await claudeProject(context, {}, { doctor: [() => answer] }, { init: false, sandbox: true });
    const plain = await user.cli("doctor");
    expect(plain.exit).toBe(0);
    expect(plain.stdout).toMatch(
      /^ok +git +git version.*\nok +agent +Claude Code.*API key.*\nok +sandbox +it starts\n$/,
    );
    expect(user.requests()).toEqual([]);

    const live = await user.cli("doctor", "--live", "--json");
    expect(outcomes(live)["live call"]).toBe("ok: the agent answered, and ran a command in the sandbox");
    expect(user.requests().map(({ model }) => model)).toEqual([expect.stringContaining("haiku")]);
    expect(readdirSync(user.home)).not.toContain("escaped");
    expect(readdirSync(user.root)).toEqual([]);

    answer = refusal(401, "authentication_error", "invalid x-api-key");
    const refused = await user.cli("doctor", "--live", "--json");
    expect([refused.exit, outcomes(refused)["live call"]]).toEqual([
      1,
      expect.stringMatching(/^failed: .*refused the login/),
    ]);
  });
});
