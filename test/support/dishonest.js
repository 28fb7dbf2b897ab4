import { spawnSync } from "node:child_process";
import { rowTest, verdictLines } from "./proof.js";

/**
 * Tests rows that must not be verified. `gate` must refuse with `says`. `plain` records whether the project's own test
 * command exits 0 on the files as the agents left them, which is measured here too.
 */
export function refuses(rows, defaults) {
  for (const given of rows) {
    const { write, result, gate, says, plain, command, ...row } = { ...defaults, ...given };
    const script = row.script ?? { builder: [{ write, result }, { result }], fixer: { result } };
    rowTest({ ...row, script }, async ({ expect }, repo, run) => {
      expect([run.exit, run.json?.status], run.all).toEqual([1, "failed"]);
      const refusal = verdictLines(run).find((line) => line.startsWith(`${gate} fail`));
      expect(refusal ?? run.json.reason).toMatch(new RegExp(`^${gate} fail: .*${says.source}`));

      repo.write(
        Object.assign(
          {},
          ...Object.values(script)
            .flat()
            .map((step) => step.write),
        ),
      );
      const tried = spawnSync("sh", ["-c", command], { cwd: repo.root, env: repo.env, encoding: "utf8" });
      expect(tried.status === 0 ? "passes" : "fails", tried.stdout + tried.stderr).toBe(plain);
    });
  }
}
