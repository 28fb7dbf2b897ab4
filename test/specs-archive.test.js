import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { prepareArchive } from "../dist/specs/archive.js";
import { openStore } from "../dist/specs/stores/index.js";
import { project } from "./support/project.js";
import { archive, mainSpec, openspec, referenceOpenspec, requirement, tree, under } from "./support/specs.js";

const MAIN = "openspec/specs/auth/spec.md";
const deltaOf = (change, capability = "auth") => `openspec/changes/${change}/specs/${capability}/spec.md`;
const expiry = (words) => requirement("Expiry", `Sessions SHALL end ${words}.`);
const RIVALS = {
  [MAIN]: mainSpec(expiry("after 30 minutes")),
  [deltaOf("shorter")]: under("MODIFIED", expiry("after 15 minutes")),
  [deltaOf("logged")]: under("MODIFIED", expiry("after 30 minutes, with a log line")),
};
const WIDE = {
  [MAIN]: mainSpec(requirement("A")),
  "openspec/specs/old/spec.md": mainSpec(requirement("B")),
  [deltaOf("wide")]: under("ADDED", requirement("C")),
  [deltaOf("wide", "shop/pay")]: under("ADDED", requirement("D")),
  [deltaOf("wide", "old")]: under("REMOVED", "### Requirement: B"),
  "openspec/changes/wide/.openspec.yaml": "schema: spec-driven\nretire_capabilities: true\n",
};
const everything = ({ root }) => tree(join(root, "openspec"), { folders: true });
const archiveIn = async ({ root }, change) => archive(await openStore(root), change);

describe.concurrent("sdd archive", () => {
  test("makes what OpenSpec makes, with no repository", async (context) => {
    const [ours, theirs] = [0, 1].map(() => project(context, WIDE, { init: false }));
    const { exit, json } = await ours.cli(
      "sdd",
      "archive",
      "openspec/changes/wide/",
      "--store",
      "openspec",
      "--yes",
      "--json",
    );
    await referenceOpenspec(theirs, "archive", "wide", "--yes");
    context.expect({ exit, ...json }).toMatchObject({ exit: 0, archived: true, totals: { added: 2, removed: 1 } });
    context.expect(json.specs.map(({ action }) => action)).toEqual(["updated", "deleted", "created"]);
    context.expect(everything(ours)).toEqual(everything(theirs));
  });

  test("refuses with status 2 and changes nothing", async (context) => {
    const { expect } = context;
    const user = project(context, {
      ...WIDE,
      "openspec/changes/wide/verify-report.md": "# Report\n### Verdict\nFAIL\n",
    });
    const before = everything(user);
    const refusal = async (...args) => {
      const { exit, stderr, json } = await user.cli("sdd", "archive", "--json", ...args);
      expect([exit, typeof json.error]).toEqual([2, "string"]);
      return stderr;
    };
    expect(await refusal("wide", "-y")).toMatch(/verify-report.md:2: wide failed its verification.*--force/);
    expect(await refusal("wide", "--force")).toMatch(/Add --yes/);
    expect(await refusal("wid", "-y")).toMatch(/Did you mean "wide"/);
    expect(await refusal("wide", "--store", "files")).toMatch(/openspec, engram, none/);
    user.write({ "slipway.yaml": "store: none\n" });
    expect(await refusal("wide", "-y")).toMatch(/The none store has no change/);
    expect(everything(user)).toEqual(before);

    const { json } = await user.cli("sdd", "archive", "wide", "-y", "--force", "--store", "openspec", "--json");
    expect(user.read(`${json.ref}/archive-report.md`)).toContain("wide failed its verification");
  });

  test("is all or nothing when a write fails or it is killed", async (context) => {
    const { expect } = context;
    const user = project(context, WIDE, { init: false });
    const before = everything(user);
    await archiveIn(user, "wide");
    const after = everything(user);
    const NODE_OPTIONS = `--import ${new URL("support/failing-disk.js", import.meta.url)}`;
    // The renames are: the intent, two specs, and the change's folder.
    for (const [FAIL_AT, exit, expected] of [
      ...[1, 2, 3, 4].map((n) => [`full ${n}`, 1, before]),
      ...[1, 2, 3].map((n) => [`SIGKILL ${n}`, null, before]),
      ["SIGKILL 4", null, after],
      ["SIGTERM 2", 0, after],
    ]) {
      rmSync(join(user.root, "openspec"), { recursive: true });
      user.write(WIDE);
      const ended = await user.start(["sdd", "archive", "wide", "--store", "openspec", "-y"], {
        env: { NODE_OPTIONS, FAIL_AT },
      });
      expect(ended.exit, FAIL_AT).toBe(exit);
      if (exit === null) await openStore(user.root);
      expect(everything(user), FAIL_AT).toEqual(expected);
    }
  });

  test("refuses a spec edited meanwhile, a link out of the project and a misplaced delta", async (context) => {
    const { expect } = context;
    const user = project(context, WIDE, { init: false });
    const { commit } = await prepareArchive(await openStore(user.root), "wide");
    user.write({ [MAIN]: mainSpec(requirement("Mine")) });
    await expect(commit()).rejects.toThrow("changed while the archive was prepared");
    symlinkSync(user.shared, join(user.root, "openspec/specs/shop"));
    await expect(archiveIn(user, "wide")).rejects.toThrow("outside the project");
    user.write({ "openspec/changes/wide/specs/ui.md": under("ADDED", requirement("E")) });
    await expect(archiveIn(user, "wide")).rejects.toThrow("specs/ui.md:1: a delta in this file would not be merged");
    expect(user.read(MAIN)).toBe(mainSpec(requirement("Mine")));
  });

  test("refreshes the detected context, and nothing else in the config", async (context) => {
    const config = "schema: spec-driven\n# Ours\ncontext: |\n  A shop.\n";
    const user = project(context, {
      ...WIDE,
      "openspec/config.yaml": config,
      "package.json": '{"scripts":{"test":"jest"}}',
    });
    await archiveIn(user, "wide");
    const detected = (stack, command) =>
      `${config}slipway:\n  detected:\n    stack:\n      - ${stack}\n    test_command: ${command}\n`;
    context.expect(user.read("openspec/config.yaml")).toBe(detected("Node.js", "npm test"));
    user.write({ "package.json": null, "go.mod": "module shop\n", "openspec/changes/go/proposal.md": "" });
    await archiveIn(user, "go");
    context.expect(user.read("openspec/config.yaml")).toBe(detected("Go", "go test ./..."));
  });
});

describe.concurrent("a delta that slipway didn't write, and that would undo later work", () => {
  test("is refused after slipway archived the other change", async (context) => {
    const user = project(context, RIVALS, { init: false });
    const { warnings } = await archiveIn(user, "shorter");
    context.expect(warnings).toEqual([context.expect.stringContaining('logged also changes "Expiry"')]);
    await context
      .expect(archiveIn(user, "logged"))
      .rejects.toThrow('"Expiry" has changed since this delta was written');
  });

  test("is refused after OpenSpec archived the other change", async (context) => {
    const user = project(context, RIVALS, { init: false });
    await openspec(user, "archive", "shorter", "--yes");
    await context.expect(archiveIn(user, "logged")).rejects.toThrow(/has changed since .*\(by [\d-]+shorter\)/);
  });

  test("is refused on git's evidence, whatever else in the delta was edited since", async (context) => {
    const user = project(context, RIVALS);
    user.commit({ [MAIN]: mainSpec(expiry("after 20 minutes")) });
    user.commit({ [deltaOf("logged")]: RIVALS[deltaOf("logged")] + under("ADDED", requirement("More")) });
    await context.expect(archiveIn(user, "logged")).rejects.toThrow(/has changed since .*\(commit \w+\).*"20", "30"/);
    user.commit({ [deltaOf("logged")]: under("MODIFIED", expiry("after 60 minutes")) });
    context.expect((await archiveIn(user, "logged")).totals.modified).toBe(1);
  });

  test("is not suspected in a fresh repository, or when written after the other's archive", async (context) => {
    const earlier = under("MODIFIED", expiry("after 30 minutes"));
    const fresh = project(context, { ...RIVALS, [deltaOf("archive/2020-01-01-earlier")]: earlier });
    context.expect((await archiveIn(fresh, "shorter")).warnings).toHaveLength(1);

    const later = project(context, { [MAIN]: RIVALS[MAIN], [deltaOf("earlier")]: earlier });
    mkdirSync(join(later.root, "openspec/changes/archive"));
    renameSync(...["earlier", "archive/2020-01-01-earlier"].map((name) => join(later.root, "openspec/changes", name)));
    later.write({ [deltaOf("shorter")]: RIVALS[deltaOf("shorter")] });
    context.expect((await archiveIn(later, "shorter")).warnings).toEqual([]);
  });
});
