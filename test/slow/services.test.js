import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, test } from "vitest";
import { needs } from "../support/programs.js";
import { gateOf, project, until } from "../support/project.js";
import { builds, NODE, nodeTest, QUICK, task } from "../support/samples.js";

const run = promisify(execFile);

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await promisify(server.close).call(server);
  return port;
}

/** A PostgreSQL server that ends with the test. It refuses to run as root. */
async function postgres({ onTestFinished }) {
  const bin = join("/usr/lib/postgresql", readdirSync("/usr/lib/postgresql").at(-1), "bin");
  const cwd = mkdtempSync(join(tmpdir(), "slipway-postgres-"));
  const uid = process.getuid() || Number(execFileSync("id", ["-u", "nobody"]));
  chownSync(cwd, uid, -1);
  await run(join(bin, "initdb"), ["-D", cwd, "-U", "app", "-A", "trust", "--no-sync", "--no-locale"], { cwd, uid });
  const port = await freePort();
  const options = ["-D", cwd, "-p", port, "-h", "127.0.0.1", "-k", "", "-F"];
  const server = spawn(join(bin, "postgres"), options, { cwd, uid, stdio: "ignore" });
  onTestFinished(async () => {
    server.kill("SIGQUIT");
    await once(server, "exit");
    rmSync(cwd, { recursive: true });
  });
  const env = { PGHOST: "127.0.0.1", PGPORT: `${port}`, PGUSER: "app", PGDATABASE: "postgres" };
  const ask = async (sql) => (await run(join(bin, "psql"), ["-XAtc", sql], { env })).stdout.trim();
  await until(() => ask("select 1").catch(() => false), "PostgreSQL");
  return { port, ask, env: { ...env, PATH: `${bin}:${process.env.PATH}` } };
}

const SQL = `import { execFileSync } from "node:child_process";
export const sql = (text) => execFileSync("psql", ["-XAtqc", text], { encoding: "utf8", stdio: "pipe" }).trim();
`;

/** Fails if another check has the table at the same moment, or left it there. */
const usesTable = (id, last) =>
  nodeTest(`import { ${id} } from "../src/${id}.js";\nimport { sql } from "../src/sql.js";`, {
    [`stores ${id}`]: `const value = ${id}();
  sql("create table ${id}_rows (n int); select pg_sleep(0.2)");
  assert.equal(sql(\`insert into ${id}_rows values (\${value}) returning n; ${last}\`), "1");`,
  });

function withDatabase(context, server, last, more) {
  const step = (id) => builds(id, { write: { [`test/${id}.test.js`]: usesTable(id, last(id)) } });
  const files = { ...NODE, "src/sql.js": SQL, ...step("old").write, ...more };
  const made = project(context, files, { sandbox: true, script: { builder: step("a") } });
  Object.assign(made.env, server.env);
  return made;
}

describe.concurrent("a PostgreSQL server on loopback", () => {
  needs("sandbox", "postgres")(
    "is a set-up fault until its port is allowed; then checks take turns",
    async (context) => {
      const { expect } = context;
      const server = await postgres(context);
      const made = withDatabase(context, server, (id) => `drop table ${id}_rows`, { "slipway.yaml": "{}\n" });
      const blocked = await made.small();
      expect(blocked.exit).toBe(1);
      expect(blocked.json.reason).toContain(`add --allow-port ${server.port}: code that agents write will then read`);
      expect(made.calls()).toEqual([]);

      const allowed = await made.cli("resume", "--allow-port", `${server.port}`, "--json");
      expect(allowed.json.status, allowed.all).toBe("verified");
      expect(gateOf(allowed, "baseline").summary).toContain("3 tests passed, 0 failed and 0 flaked");
      expect(gateOf(allowed, "clean-room").evidence[0].counts).toEqual({ pass: 4, fail: 0, skip: 0 });
    },
  );

  needs("sandbox", "postgres")("gives each check a database of its own, and drops it", async (context) => {
    const { expect } = context;
    const server = await postgres(context);
    const database = {
      create: "createdb $SLIPWAY_DATABASE && echo PGDATABASE=$SLIPWAY_DATABASE",
      drop: "dropdb $SLIPWAY_DATABASE",
    };
    const settings = JSON.stringify({ test: "node --test", database });
    const made = withDatabase(context, server, () => "", { "slipway.yaml": settings });
    const blocked = await made.small();
    expect(blocked.json.reason).toMatch(/The database can't be made.*--allow-port/);
    expect(made.calls()).toEqual([]);

    const allowed = await made.cli("resume", "--allow-port", `${server.port}`, "--json");
    expect(allowed.json.status, allowed.all).toBe("verified");
    expect(gateOf(allowed, "clean-room").evidence[0].counts).toEqual({ pass: 4, fail: 0, skip: 0 });
    expect(await server.ask("select count(*) from pg_database where datname like 'slipway%'")).toBe("0");
    expect(await server.ask("select to_regclass('old_rows') is null")).toBe("t");
  });
});

describe.concurrent("two checks that listen on one port", () => {
  /** Each task's check holds the port until the other's has tried it too. */
  async function bothPass(context, sandbox) {
    const port = await freePort();
    const made = project(context, QUICK, { sandbox });
    const listens = `import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
const [own, other] = process.argv.slice(2);
const server = createServer().listen(${port}, "127.0.0.1");
const tried = () => writeFileSync("${made.shared}/" + own, "");
server.on("error", (error) => { tried(); throw error; }).on("listening", tried);
setInterval(() => server.listening && existsSync("${made.shared}/" + other) && process.exit(0), 20);
`;
    made.commit({ "listen.js": listens });
    made.script({ "builder:a": builds("a"), "builder:b": builds("b") });
    const checked = (id, other) => task(id, { check: `node listen.js ${id} ${other}`, proof: "none" });
    const result = await made.run([checked("a", "b"), checked("b", "a")]);
    context.expect(result.json.status, result.all).toBe("verified");
    context.expect(made.calls("builder")).toHaveLength(2);
  }

  needs("sandbox")("each have their own in the sandbox", (context) => bothPass(context, true));
  test("take turns without it", (context) => bothPass(context, false));
});
