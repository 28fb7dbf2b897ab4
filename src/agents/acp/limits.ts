import { type PromptResponse, RequestError, type StopReason } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import { clip } from "../../domain/wording.ts";
import { LIMITS, ProviderLimit } from "../agent.ts";

export const AUTH_REQUIRED = -32000;
const QUOTA_EXCEEDED = -32003;
const OVERLOADED = -32004;

/** Few agents use the protocol's codes, so an error's own words are read too. The model's prose never is. */
const SIGNS: [limit: keyof typeof LIMITS, codes: number[], words: RegExp][] = [
  ["credit", [402], /insufficient[_ ](quota|credits?|balance|funds)|credit balance|out of credits/i],
  [
    "usage",
    [QUOTA_EXCEEDED],
    /usage.?limit|daily quota|quota.{0,30}(exceeded|exhausted)|(exceeded|exhausted).{0,30}quota/i,
  ],
  [
    "login",
    [AUTH_REQUIRED, 401, 403],
    /unauthori[sz]ed|(invalid|incorrect|missing).{0,12}api.?key|api.?key.{0,12}(not valid|invalid|missing)/i,
  ],
  ["model", [404], /model.?not.?found|model.{0,60}(does not exist|not supported|is not found)/i],
  [
    "busy",
    [OVERLOADED, 429, 502, 503, 504, 529],
    /rate.?limit|too many requests|overloaded|at capacity|bad gateway|unavailable|fetch failed|(cannot|unable to) connect/i,
  ],
];

/** No known agent says when a usage limit ends, so that pauses the run as the account's faults do. */
const limitOf = (limit: keyof typeof LIMITS, said: string): ProviderLimit =>
  new ProviderLimit(limit === "busy" ? "busy" : "account", `${LIMITS[limit]} The agent said: ${clip(said, 400)}`);

export function limitIn(error: unknown): ProviderLimit | undefined {
  if (error instanceof ProviderLimit) return error;
  if (!(error instanceof RequestError)) return undefined;
  const text = `${error.message} ${JSON.stringify(error.data ?? "")}`;
  const sign = SIGNS.find(([, codes, words]) => codes.includes(error.code) || words.test(text));
  return sign && limitOf(sign[0], error.message);
}

const failureSchema = z.object({
  jetbrains: z.object({
    air: z.object({
      sessionFailure: z.object({ category: z.string(), title: z.string(), actions: z.array(z.string()) }),
    }),
  }),
});

/** A conversation can't go on from these: a refusal drops its prompt, which may be the brief, and a full one stays full. */
const DEAD_ENDS: Partial<Record<StopReason, string>> = {
  refusal: "The model refused to go on.",
  max_tokens: "The model ran out of tokens.",
};

/** Why a turn that ended with no error has failed. Codex ends one like any other, with the failure beside it. */
export function failureIn({ _meta, stopReason }: PromptResponse): Error | undefined {
  const failure = failureSchema.safeParse(_meta).data?.jetbrains.air.sessionFailure;
  if (!failure) return stopReason in DEAD_ENDS ? new Error(DEAD_ENDS[stopReason]) : undefined;
  const { category, title, actions } = failure;
  const error = new RequestError(0, title);
  if (category === "access") return limitOf("login", title);
  if (category === "limit" && !actions.length) return limitOf("usage", title);
  // It offers a bare retry for any fault that it doesn't know, a malformed request included.
  const passes = actions.includes("retry") && (category !== "service" || actions.includes("new_session"));
  return limitIn(error) ?? (passes ? limitOf("busy", title) : error);
}
