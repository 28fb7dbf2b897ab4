import { z } from "zod";
import { list, path, text } from "./fields.ts";
import { FLOW_NAMES } from "./flows.ts";
import { outlineSchema, proofSchema, rulingSchema } from "./plan.ts";
import { qaFields } from "./qa.ts";

const envelope = z.object({
  status: z.enum(["ok", "warning", "blocked", "failed"]),
  executive_summary: z.string(),
  detailed_report: z.string().optional(),
  artifacts: list(z.object({ name: z.string(), store: z.string().optional(), ref: text.optional() })),
  next_recommended: list(z.string()),
  risks: list(z.string()),
});

const claimSchema = z.object({ claim: text, command: text });

const questionSchema = z.object({
  question: text,
  options: z.array(text).min(1).describe("Your recommendation first"),
  cost: text.describe("What it costs if the recommendation is wrong"),
});

const citationSchema = z.object({ file: path, line: z.coerce.number(), says: text.describe("What is there") });

const causeSchema = z.enum(["local", "seam", "unknown"]);

const findingSchema = z.object({
  severity: z.enum(["critical", "warning", "suggestion"]),
  file: z.string().optional(),
  line: z.coerce.number().optional(),
  problem: text,
  fix: causeSchema.optional().describe("The cause is in one module, spans several, or is unknown"),
});

const writer = envelope.extend({
  claims: list(claimSchema),
  rulings: list(rulingSchema),
  retests: list(path),
});

const author = envelope.extend({
  files: z.record(z.string(), z.string()).default({}).describe("Text by path, only if you can't write files"),
});

export const RESULTS = {
  planner: envelope.partial({ status: true, executive_summary: true }).extend({
    flow: z.enum(FLOW_NAMES).optional(),
    why: text.optional(),
    notes: text.optional(),
    title: text.optional(),
    trivial: z.boolean().optional(),
    validation: z
      .object({ decision: z.enum(["GO", "NO-GO"]), evidence: z.array(text).min(1, "holds no evidence") })
      .optional(),
    research: list(citationSchema).describe("Only when asked for"),
    questions: z.array(questionSchema).max(4, "holds more than four questions").default([]),
    plan: outlineSchema.optional(),
    briefs: list(z.object({ id: text, brief: text })).describe("Only for tasks handed in with no brief"),
  }),
  builder: writer.extend({
    proof: proofSchema.optional().describe("Only where there is no plan"),
    larger: text.optional().describe("Only if your brief names it"),
    consent: text.optional(),
  }),
  fixer: writer,
  reviewer: envelope.extend({
    findings: list(findingSchema.extend({ mended: z.boolean().optional() })),
    upheld: list(path),
    settled: list(z.coerce.number()).describe("Only for the review of a fix"),
    wrong_tests: list(z.object({ test: text, reason: text })),
  }),
  tester: envelope.extend({ command: text.optional() }),
  verifier: envelope.extend({ findings: list(findingSchema.extend({ command: text.optional(), files: list(path) })) }),
  debugger: envelope.extend({
    reproduction: z.object({ command: text, files: list(path), race: z.boolean().optional() }).optional(),
    causes: list(z.object({ cause: text, probe: text, seen: text, stands: z.boolean() })),
    fix: z
      .object({ title: text, brief: text, reach: z.enum([...causeSchema.options, "large"]), retests: list(path) })
      .optional(),
  }),
  prototyper: envelope.extend({ try: list(text).describe("What the user should do to try it") }),
  scout: envelope.extend({ intent: text.optional(), claims: list(claimSchema) }),
  qa: envelope.extend(qaFields),
  explainer: envelope.extend({ notes: list(z.object({ topic: text, text, citations: list(citationSchema) })) }),
  surveyor: envelope.extend({
    context: z.string().optional(),
    test_command: text.optional(),
    tdd: z.boolean().optional(),
    coverage_threshold: z.number().min(0).max(100).optional(),
  }),
  explorer: author,
  proposer: author,
  specifier: author,
  designer: author,
  "task-writer": author,
  auditor: envelope.extend({
    findings: list(findingSchema.omit({ fix: true })),
    shown_by: list(z.object({ scenario: text.describe("Its id"), tests: list(text) })),
  }),
};

export type ResultOf<R extends keyof typeof RESULTS> = z.infer<(typeof RESULTS)[R]>;
export type Claim = z.infer<typeof claimSchema>;
export type Citation = z.infer<typeof citationSchema>;
export type Question = z.infer<typeof questionSchema>;
export type Finding = z.infer<typeof findingSchema> & { mended?: boolean };
