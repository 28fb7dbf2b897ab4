import { z } from "zod";
import { list, numeric, text } from "./fields.ts";

export const MOST_TRIALS = 12;

/** What each action needs besides its name. */
const ACTIONS = {
  open: ["value"],
  reload: [],
  resize: ["value"],
  click: ["target"],
  hover: ["target"],
  fill: ["target"],
  select: ["target", "value"],
  press: ["value"],
  "expect-text": ["value"],
  "expect-value": ["target"],
  "expect-count": ["target", "value"],
  "expect-visible": ["target"],
  "expect-hidden": ["target"],
  "expect-url": ["value"],
} as const;

export type Action = keyof typeof ACTIONS;

const stepSchema = z.object({
  action: z.enum(Object.keys(ACTIONS) as Action[]),
  target: text.optional().describe("A Playwright selector"),
  value: z.union([z.string(), z.number().transform(String)]).optional(),
});

const trialSchema = z.object({
  name: text,
  command: text.optional(),
  expect: z
    .object({ exit: numeric(z.int()).optional(), contains: list(text), lacks: list(text) })
    .optional()
    .describe("Of the command"),
  steps: list(stepSchema).describe("In a browser, instead of a command"),
});

/** The `qa` role's own fields. */
export const qaFields = {
  start: text.optional().describe("The command that serves the app on $PORT"),
  url: text.optional().describe("Only if the app can't listen on $PORT"),
  trials: z.array(trialSchema).max(MOST_TRIALS, `holds more than ${MOST_TRIALS} trials`).default([]),
};

export const handedSchema = z.object(qaFields);

export type Step = z.infer<typeof stepSchema>;
type Handed = z.infer<typeof handedSchema>;

/** All that it takes to run one trial. */
export type Script = Handed["trials"][number] & Omit<Handed, "trials">;

/** What came of a script. It is stuck if it never got as far as looking, which may be its own fault. */
export interface Sighting {
  status: "pass" | "fail" | "stuck";
  seen: string;
  /** What the page held and the app printed. It is reported only for a script that did not pass. */
  context?: string;
  screenshots: string[];
}

export const scriptsOf = ({ start, url, trials }: Handed): Script[] => trials.map((one) => ({ ...one, start, url }));

export const isLoopback = ({ hostname }: URL): boolean => ["localhost", "127.0.0.1", "[::1]"].includes(hostname);

export const describeStep = ({ action, target, value }: Step): string =>
  [action, target, value !== undefined && JSON.stringify(value)].filter(Boolean).join(" ");

function faultInStep(step: Step): string | undefined {
  const { action, value = "" } = step;
  const lacking = ACTIONS[action].find((field) => !step[field]?.trim());
  if (lacking) return `\`${action}\` needs a \`${lacking}\`.`;
  if (action === "expect-count" && !/^\d+$/.test(value)) return "`expect-count` needs a number as its `value`.";
  return action === "resize" && !/^\d+x\d+$/.test(value) ? '`resize` needs a `value` such as "375x667".' : undefined;
}

/** A blank page, or a wrong selector, meets every expectation that something is absent. */
const expectsPresence = ({ action, value }: Step): boolean =>
  action.startsWith("expect-") && action !== "expect-hidden" && !(action === "expect-count" && !Number(value));

/** Why a script would show nothing, whatever the app does. */
export function faultIn({ start, url, command, expect, steps }: Script): string | undefined {
  const address = url?.replace(/\$\{?PORT\}?/, "1");
  if (address && !(start && /^http:/.test(address) && URL.canParse(address) && isLoopback(new URL(address))))
    return "`url` must be the http://localhost address of the app that `start` serves.";
  if (Boolean(command) === steps.length > 0) return "It needs either a `command` or `steps`, and not both.";
  if (command)
    return expect?.exit === undefined && !expect?.contains.length
      ? "It expects nothing: give `expect` an `exit`, or texts that the output `contains`."
      : undefined;
  if (steps[0]?.action !== "open") return "Its first step must be `open`.";
  return (
    steps.map(faultInStep).find(Boolean) ??
    (steps.some(expectsPresence)
      ? undefined
      : "It expects nothing to be on the page: add a step such as `expect-text`.")
  );
}
