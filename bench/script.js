// The scripted model of a replay. It plays each agent's recorded calls, seconds, output and context growth.
import { scheduleOf } from "../dist/plan/schedule.js";
import { isFrom } from "../dist/replay/cast.js";
import { bash, read, submit, write } from "../test/support/claude.js";
import { filesOf, hiddenTestOf, OUTLINE_SHARE, planOf, prose, sourceOf, THINK_SECONDS, testOf } from "./product.js";
import { OPUS_TOKENS_A_SECOND } from "./published.js";

/** The part of each call's seconds that passes before its response begins. */
export const FIRST_TOKEN_SECONDS = 1.5;

const ROLES = ["planner", "builder", "task-reviewer", "reviewer", "tester", "verifier"];

/** The planner knows only its own estimates, so the task that it sends first may not be the one that takes longest. */
export function briefOrder(plan) {
  const { remaining } = scheduleOf(plan.tasks);
  return plan.tasks.toSorted((a, b) => remaining.get(b.id) - remaining.get(a.id));
}

/** The recorded parts that a task reviewer plays, one after the other. One that was not recorded is charged too. */
export function reviewParts(workload, tasks) {
  const recorded = tasks.flatMap(({ review }) => review ?? []);
  return recorded.length ? recorded : [workload.furtherReviewer];
}

function plannerReply(workload, streamed) {
  const { writeSeconds } = workload;
  const plan = planOf(workload);
  const outline = { ...plan, tasks: plan.tasks.map(({ brief: _, ...task }) => task) };
  const pieces = [
    { ...submit({ plan: outline }), seconds: writeSeconds * OUTLINE_SHARE },
    ...briefOrder(plan).map(({ id, brief }) => ({
      ...submit({ briefs: [{ id, brief }] }),
      seconds: (writeSeconds * (1 - OUTLINE_SHARE)) / plan.tasks.length,
    })),
  ];
  return {
    waitSeconds: FIRST_TOKEN_SECONDS,
    outputTokens: Math.ceil((THINK_SECONDS + writeSeconds) * OPUS_TOKENS_A_SECOND),
    blocks: [
      { text: "Thinking.", seconds: THINK_SECONDS - FIRST_TOKEN_SECONDS },
      ...(streamed ? pieces : [{ ...submit({ plan }), seconds: writeSeconds }]),
    ],
  };
}

/** An agent's recorded parts, the files that it writes, the test that it runs, and its result. */
function jobOf(workload, role, tasks) {
  const [task = workload.tasks[0]] = tasks;
  const own = filesOf(workload.tasks, task);
  const reading = { test: testOf(task), files: {} };
  if (role === "builder") {
    // slipway reviews only a task with a risk, and a recorded review must take place: an unplanned file is one.
    const note = task.review && !task.consumes.length && { [`docs/${task.id}.md`]: `How ${task.id} works.\n` };
    return { ...reading, parts: [task.part], files: { ...own, ...note } };
  }
  if (role === "tester") {
    const test = "test/acceptance.test.js";
    return { parts: [workload.tester], test, files: { [test]: hiddenTestOf(workload.tasks) } };
  }
  if (role !== "task-reviewer") return { ...reading, parts: [workload[role === "reviewer" ? "final" : role]] };
  const parts = reviewParts(workload, tasks);
  if (!parts.some((part) => part.role === "fixer")) return { ...reading, parts };
  const file = sourceOf(task);
  const findings = [{ severity: "critical", file, problem: "The currency is not exported.", mended: true }];
  return { ...reading, parts, files: { [file]: `${own[file]}\nexport const CURRENCY = "EUR";\n` }, findings };
}

/** The files are written half-way, every third call runs the tests, the last one submits and the others read. */
function toolsFor({ steps, files, test, findings }, turn) {
  const writing = turn === (steps.length - 1) >> 1 ? Object.entries(files).map((file) => write(...file)) : [];
  if (turn >= steps.length - 1) return [...writing, submit({ findings })];
  if (turn % 3 === 2) return [...writing, bash(`node --test ${test} | tail -n 9`)];
  return writing.length ? writing : [read("package.json")];
}

/** The script, and the conversations that it has had, by their first prompt. */
export function scriptFor(workload, { streamed = true } = {}) {
  const conversations = new Map();

  function open(request) {
    const role = ROLES.find((name) => isFrom(request, name));
    if (!role) throw new Error(`The replay has no part for this agent: ${request.system.slice(0, 200)}`);
    const tasks = workload.tasks.filter(({ id }) => request.prompt.includes(`# Task ${id}:`));
    if (role === "planner") return { role, tasks, parts: [], steps: [{}] };
    const job = jobOf(workload, role, tasks);
    return { ...job, role, tasks, steps: job.parts.flatMap(({ steps }) => steps), bytes: request.bytes };
  }

  function script(request) {
    if (!conversations.has(request.prompt)) conversations.set(request.prompt, open(request));
    const conversation = conversations.get(request.prompt);
    if (conversation.role === "planner") return plannerReply(workload, streamed);
    const step = conversation.steps[request.turn];
    if (!step) throw new Error(`The ${conversation.role} is past its recorded calls, after: ${request.replies}`);
    const tools = toolsFor(conversation, request.turn);
    conversation.bytes += 4 * step.growth;
    const missing = conversation.bytes - request.bytes - JSON.stringify(tools).length;
    const waitSeconds = Math.min(FIRST_TOKEN_SECONDS, step.seconds);
    const blocks = [{ text: prose(Math.max(4, missing)), seconds: step.seconds - waitSeconds }, ...tools];
    return { waitSeconds, outputTokens: step.output, blocks };
  }
  return { script, conversations };
}
