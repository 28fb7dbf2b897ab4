import { describe, test } from "vitest";
import { stringify } from "yaml";
import { project } from "./support/project.js";
import { NODE, producer, task } from "./support/samples.js";

const plan = (tasks, more = {}) => stringify({ goal: "Do the work", ...more, tasks });

const FAULTS = [
  [
    "an unknown field",
    plan([task("a", { own: ["x"] })]),
    /:\d+: tasks\[0\]\.own: unknown field "own"\. Did you mean "owns"\?/,
  ],
  ["a missing field", plan([{ id: "a", title: "A", owns: ["a"] }]), /tasks\[0\]\.brief: is missing/],
  [
    "a mistyped value",
    plan([task("a", { proof: "nwe" })]),
    /tasks\[0\]\.proof: "nwe" is not allowed\. Did you mean "new"\?/,
  ],
  ["a duplicate id", plan([task("a"), task("b", { id: "a" })]), /tasks\[1\]\.id: duplicate id "a"/],
  [
    "an unknown task",
    plan([task("slug"), task("b", { after: ["slog"] })]),
    /no task has the id "slog"\. Did you mean "slug"\?/,
  ],
  ["a task after itself", plan([task("a", { after: ["a"] })]), /a cycle: a is after a/],
  [
    "a cycle of after and consumes",
    plan([producer("a", { after: ["b"] }), task("b", { consumes: ["a"] })]),
    /a cycle: a is after b; b consumes a from a/,
  ],
  [
    "a cycle through a shared path",
    plan([task("a", { owns: ["x"], after: ["c"] }), task("b", { owns: ["x", "y"] }), task("c", { owns: ["y"] })]),
    /a cycle: a is after c; c follows b, which also owns y; b follows a, which also owns x/,
  ],
  [
    "a missing producer",
    plan([task("a", { consumes: ["parse"] })]),
    /consumes\[0\]: missing producer: no task produces "parse"/,
  ],
  [
    "a seam with nothing to build against",
    plan([task("a", { produces: [{ name: "a" }] }), task("b", { consumes: ["a"] })]),
    /b consumes "a", which has no stub and no example/,
  ],
  ...["../x.js", "/etc/x", "src/../../x", "..\\x.js", "C:\\x.js", ".git/config", "{a,..}/x"].map((path) => [
    `the path ${path}`,
    plan([task("a", { owns: [path] })]),
    /owns\[0\]: .* is outside the repository/,
  ]),
  ["a scaffold outside", plan([task("a")], { scaffold: { "../x": "" } }), /scaffold.* is outside the repository/],
  [
    "a stub over a file",
    plan([task("add", { stubs: { "src/add.js": "" } })]),
    /"src\/add\.js" exists, and a stub only creates a file/,
  ],
  [
    "an uncovered requirement",
    plan([task("a", { covers: ["R1"] })], {
      requirements: [
        { id: "R1", text: "One" },
        { id: "R2", text: "Two" },
      ],
    }),
    /requirements\[1\]: uncovered requirement "R2"/,
  ],
  [
    "a refactor with retests",
    plan([task("a", { proof: "same", retests: ["test/add.test.js"] })]),
    /retests: `proof: same` means/,
  ],
  ["a colon in bare text", "goal: Fix: the thing\ntasks: []\n", /:1: this is not valid YAML.*Put quotes/],
  ["an empty file", "", /goal: is missing/],
  ["a file in an old encoding", Buffer.from("goal: caf\xe9\n", "latin1"), /line 1, is not UTF-8/],
];

describe.concurrent("lint", () => {
  test("names each fault with its place and its cure", async (context) => {
    const repo = project(context, NODE);
    for (const [name, text, message] of FAULTS) {
      const { exit, stderr } = await repo.cli("lint", repo.file("plan.yaml", text));
      context.expect({ name, exit, stderr }).toEqual({ name, exit: 2, stderr: context.expect.stringMatching(message) });
    }
  });

  test("prints the graph, the critical path and an estimate", async (context) => {
    const { expect } = context;
    const repo = project(context, NODE);
    const tasks = [
      producer("a", { lines: 200 }),
      task("b", { consumes: ["a"], lines: 50 }),
      task("c", { after: ["b"], owns: ["src/c.js", "docs/*.md"] }),
      task("d", { kind: "mechanical", lines: 10, owns: ["README.md"] }),
      task("e", { kind: "mechanical", lines: 10, owns: ["docs/e.md"] }),
    ];
    const file = repo.file("plan.yaml", plan(tasks));
    const { exit, stdout } = await repo.cli("lint", file);
    expect(exit).toBe(0);
    expect(stdout).toContain("uses a from a");
    expect(stdout).toContain("starts after c, which also changes docs/e.md");
    expect(stdout).toContain("Critical path: a → b → c → e");
    expect(stdout).toMatch(/Estimate: about \d+ min and \$\d+\.\d\d/);
    const { json } = await repo.cli("lint", file, "--json");
    expect(json.tasks.map(({ tier }) => tier)).toEqual(["middle", "middle", "middle", "small", "middle"]);
  });

  test("reads a plan as Windows or an editor saves it", async (context) => {
    const repo = project(context, NODE);
    const clean = plan([producer("a", { title: "Café" }), task("b", { consumes: ["a"] })]);
    const read = async (text) => (await repo.cli("lint", repo.file("plan.yaml", text))).all;
    const expected = await read(clean);
    const windows = `\uFEFF${clean.replaceAll("\n", "\r\n")}`;
    const variants = [
      windows,
      `\`\`\`yaml\n${clean}\`\`\`\n`,
      clean.replace(/^ +|(?<=: ?) /gm, (spaces) => "\u00A0".repeat(spaces.length)).replace("():\u00A0", "(): "),
      clean.replace("title: Café", 'title: Café\n    lines: "100"'),
      Buffer.from(windows, "utf16le"),
      clean.replaceAll("src/", ".\\src\\"),
      `---\n${clean.replace("tasks:", "constraints:\ntasks:")}`.trimEnd(),
    ];
    context.expect(expected).toContain("a: Café");
    for (const variant of variants) context.expect(await read(variant)).toBe(expected);
  });
});
