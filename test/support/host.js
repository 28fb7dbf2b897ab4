import { writeFileSync } from "node:fs";
import { project, writeFiles } from "./project.js";

const DONE = JSON.stringify({ status: "ok", executive_summary: "Done." });

/** A project whose jobs wait for a host. Its run may have an owner in the background, which a failed test must end. */
export function hostProject(context, files) {
  const user = project(context, files, { settings: { agent: "host" } });
  context.onTestFinished(({ task }) => task.result.state === "fail" && user.cli("stop"));
  return user;
}

/** Asks until there is a job, or the run is no longer running. */
export async function take(user) {
  for (;;) {
    const reply = (await user.cli("next", "--json")).json;
    if (reply.job || reply.status !== "running") return reply;
  }
}

/** Does a step of a command agent's script in a ticket's workspace, and submits from there. */
export function hand(user, ticket, step = {}) {
  writeFiles(ticket.workspace, step.write ?? {});
  writeFileSync(ticket.result, step.raw ?? DONE);
  return user.start(["submit", "--json"], { cwd: ticket.workspace });
}

/** Approves whatever jobs are left, one at a time, and gives the run's last status. */
export async function finish(user) {
  for (;;) {
    const ticket = await take(user);
    if (!ticket.job) return ticket;
    await hand(user, ticket);
  }
}
