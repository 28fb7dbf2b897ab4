import { setTimeout as sleep } from "node:timers/promises";
import { type Deferred, deferred, later } from "../../domain/deferred.ts";
import { digest } from "../../workspace/location.ts";
import type { Driver, Login } from "../agent.ts";
import { claudeLogin, providerOptions } from "./login.ts";
import { ClaudeSession } from "./session.ts";

/** The longest that siblings wait for the first response to a prime. */
const LEAD_MS = 10_000;

/** Finding it out starts Claude Code, so that is done once. */
let login: Promise<Login> | undefined;

/** Claude Code through its Agent SDK, with our prime, a short list of tools and no way to start agents. */
export const driver: Driver = {
  login() {
    login ??= claudeLogin();
    return login;
  },
  create(parts) {
    const provider = later(providerOptions());
    const primes = new Map<string, Deferred<void>>();
    return {
      open(job) {
        const key = digest(job.model, job.effort, job.writes, job.prime);
        const leader = primes.get(key);
        const first = leader ?? deferred();
        primes.set(key, first);
        const turn = leader
          ? Promise.race([leader.promise, sleep(LEAD_MS, undefined, { ref: false })])
          : Promise.resolve();
        return new ClaudeSession(parts, job, provider, { turn, begun: () => first.resolve() });
      },
    };
  },
};
