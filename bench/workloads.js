import { middle } from "./figures.js";

const withRole = (parts, pattern) => parts.filter(({ role }) => pattern.test(role));
const longestFirst = (items, of = (item) => item) => items.toSorted((a, b) => of(b).seconds - of(a).seconds);

/** Cuts a list into runs of nearly equal length. */
const shares = (items, count) =>
  Array.from({ length: count }, (_, share) => items.filter((_, i) => Math.floor((i * count) / items.length) === share));

const taskOf = (part, index) => ({
  id: `t${index + 1}`,
  lines: part.lines,
  small: part.model === "haiku",
  part,
  consumes: [],
  after: [],
});

/** Up to four levels in the recorded order. Each task consumes two of the level before. */
function layered(builders) {
  const tasks = builders.map(taskOf);
  const levels = shares(tasks, Math.min(4, Math.ceil(tasks.length / 2)));
  for (const [depth, level] of levels.entries()) {
    const below = levels[depth - 1] ?? [];
    for (const [i, task] of level.entries()) {
      task.level = depth + 1;
      task.consumes = [...new Set([i, i + 1].flatMap((place) => below[place % below.length]?.id ?? []))];
    }
  }
  return tasks;
}

/**
 * Which tasks each reviewer read was not published, so this takes the slowest case: each has an equal share of the
 * plan and starts after that share's longest task, and the longest reviewer goes with the longest task.
 */
function dealReviews(tasks, parts) {
  const reviewers = longestFirst(withRole(parts, /^(package-)?reviewer$/));
  const holders = shares(tasks, reviewers.length).map((share) => longestFirst(share, ({ part }) => part)[0]);
  for (const [rank, task] of longestFirst(holders, ({ part }) => part).entries()) {
    const reviewer = reviewers[rank];
    task.review = [reviewer, ...withRole(parts, /^fixer$/).filter(({ label }) => label === reviewer.label)];
  }
  return reviewers[0];
}

/** A run's tasks, and the part that each of slipway's other roles is charged as. */
function workloadOf({ parts, ...run }, tasks, published) {
  const everyone = published.flatMap((one) => one.parts);
  const sonnets = tasks.map(({ part }) => part).filter(({ model }) => model === "sonnet");
  return {
    ...run,
    tasks,
    verifier: dealReviews(tasks, parts),
    tester: middle(sonnets, ({ seconds }) => seconds),
    final: withRole(parts, /^final-reviewer$/)[0],
    furtherReviewer: middle(withRole(everyone, /^reviewer$/), ({ seconds }) => seconds),
  };
}

export const publishedWorkloads = (published) =>
  published.map((run) => workloadOf(run, layered(withRole(run.parts, /^builder$/)), published));

/** Lehmer's generator, warmed up so that nearby seeds differ from the first draw. */
function drawsFrom(seed) {
  let state = (seed % 2147483646) + 1;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return Math.floor((state / 2147483647) * limit);
  };
  for (let i = 0; i < 5; i++) below(1);
  return below;
}

/** Graphs of 6 to 12 published builders. Each task needs up to two earlier ones; one edge in six is an `after`. */
export function drawnWorkloads(published, seed, count) {
  const below = drawsFrom(seed);
  const everyone = published.flatMap(({ parts }) => parts);
  const draw = (length, pattern) => {
    const pool = withRole(everyone, pattern);
    return Array.from({ length }, () => pool.splice(below(pool.length), 1)[0]).filter(Boolean);
  };
  return Array.from({ length: count }, (_, index) => {
    const tasks = draw(6 + below(7), /^builder$/).map(taskOf);
    for (const [i, task] of tasks.entries()) {
      const needed = new Set(Array.from({ length: i && below(3) }, () => tasks[below(i)].id));
      for (const id of needed) task[below(6) ? "consumes" : "after"].push(id);
    }
    const parts = [...draw(tasks.length >> 1, /^reviewer$/), ...draw(1, /^final-reviewer$/)];
    const run = { name: `drawn ${index + 1}`, writeSeconds: 45 + 4.6 * tasks.length, parts };
    return workloadOf(run, tasks, published);
  });
}

export const describeGraph = ({ tasks }) =>
  tasks
    .map(({ id, consumes, after }) =>
      [id, consumes.length && `uses ${consumes.join(" ")}`, after.length && `after ${after.join(" ")}`]
        .filter(Boolean)
        .join(" "),
    )
    .join("; ");
