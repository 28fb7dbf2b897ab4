import type { Plan } from "../domain/plan.ts";
import { describeRuling } from "../domain/rulings.ts";
import type { Grants } from "../domain/settings.ts";
import { bullets, count, dollars, paragraphs, some } from "../domain/wording.ts";
import { describeEstimate, type Estimate } from "./estimate.ts";
import type { Edge } from "./graph.ts";
import type { Schedule } from "./schedule.ts";

const titled = (title: string, items: readonly string[]): string => (items.length ? `${title}\n${bullets(items)}` : "");

function describeEdge({ kind, from, via }: Edge): string {
  if (kind === "consumes") return `uses ${via} from ${from}`;
  return kind === "after" ? `starts after ${from}` : `starts after ${from}, which also changes ${via}`;
}

/** The graph, the critical path and the estimate. */
export function describePlan(plan: Plan, schedule: Schedule, estimate: Estimate): string {
  const tasks = plan.tasks.map((task) =>
    [
      `${task.id}: ${task.title} (${schedule.tiers.get(task.id)} model)`,
      // A small change has no other design than its brief.
      ...(plan.size === "small" && task.brief ? [task.brief] : []),
      `changes ${task.owns.includes(".") ? "any file" : some(task.owns)}`,
      ...(schedule.graph.get(task.id) ?? []).map(describeEdge),
      ...(task.retests.length ? [`may change or remove the tests in ${task.retests.join(", ")}`] : []),
    ].join("\n  "),
  );
  return paragraphs(
    `Goal: ${plan.goal}`,
    titled(count(tasks.length, "task"), tasks),
    `Critical path: ${schedule.critical.join(" → ")}\nEstimate: ${describeEstimate(estimate)}`,
  );
}

function describeServer(server: Record<string, unknown>): string {
  const variables = [...new Set(JSON.stringify(server).match(/(?<=\$\{)\w+/g))];
  const start = server.url ?? [server.command, server.args].flat().join(" ");
  return `${start}${variables.length ? `, which is given your ${variables.join(", ")}` : ""}`;
}

export function describeGrants({ allow, mcp, notify }: Grants): string[] {
  return [
    ...allow.ports.map(
      (port) => `reach port ${port} on this machine: code that agents write will read and write whatever listens there`,
    ),
    ...allow.hosts.map((host) => `reach ${host}`),
    ...allow.read.map((path) => `read ${path}`),
    ...allow.write.map((path) => `write to ${path}`),
    ...allow.env.map((name) => `see the variable ${name}`),
    ...Object.entries(mcp).flatMap(([role, servers]) =>
      Object.entries(servers).map(
        ([name, server]) => `give the ${role} the MCP server ${name}, outside the sandbox: ${describeServer(server)}`,
      ),
    ),
    ...(notify ? [`run, outside the sandbox, when the run pauses or ends: ${notify}`] : []),
  ];
}

export interface Terms {
  /** Finished tasks that an amendment leaves alone. */
  kept: readonly string[];
  /** The project's commands, by purpose. */
  commands: Record<string, string | undefined>;
  budget: number;
  sandbox: boolean;
  grants: Grants;
}

/** What the user reads before saying yes. */
export function approvalPage(plan: Plan, schedule: Schedule, estimate: Estimate, terms: Terms): string {
  const commands = [
    ...Object.entries(terms.commands).flatMap(([purpose, command]) => (command ? `${purpose}: ${command}` : [])),
    ...plan.prepare.map((command) => `once, before the tasks: ${command}`),
    ...plan.tasks.flatMap((task) => (task.check ? `check of ${task.id}: ${task.check}` : [])),
  ];
  return paragraphs(
    describePlan(plan, schedule, estimate),
    terms.kept.length > 0 && `Kept as they are, and checked again at the end: ${some(terms.kept, 50)}`,
    `The run pauses if it spends ${dollars(terms.budget)}.`,
    titled(
      "Requirements",
      plan.requirements.map(({ id, text }) => `${id}: ${text}`),
    ),
    titled("Constraints", plan.constraints),
    titled("Files written before the tasks start", Object.keys(plan.scaffold)),
    titled("Rulings made for you", plan.rulings.map(describeRuling)),
    titled(`Commands that will run, ${terms.sandbox ? "in the sandbox" : "with NO sandbox"}`, commands),
    titled("Approving also lets the run", describeGrants(terms.grants)),
  );
}
