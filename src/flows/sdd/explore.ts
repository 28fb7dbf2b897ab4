import { requestSection } from "../../build/jobs/briefs.ts";
import { type ExploreOrder, openspecPath, type PlanOrder } from "../../domain/sdd.ts";
import { bullets, fenced, paragraphs, section } from "../../domain/wording.ts";
import { conclude, guidance, type SddRun } from "./project.ts";
import { sideBySide, type Writing, type Written, write } from "./writer.ts";

/** An explorer for each topic, all at once, and then one synthesis. `last` is what only the final writer needs. */
export async function exploreTopics(
  run: SddRun<ExploreOrder | PlanOrder>,
  last: Partial<Writing<string>> = {},
): Promise<Written<string>> {
  const { order, store, state } = run;
  const path = openspecPath(order, "changes", order.change ?? "explored", "exploration.md");
  const shared = paragraphs(requestSection(state), await guidance(store, "explore"));
  const writing = (name: string, brief: string, more: Partial<Writing<string>> = {}): Writing<string> => ({
    name: `explore/${name}`,
    role: "explorer",
    prompt: "explore",
    tier: "middle",
    path,
    pick: (files, result) => [files[path], result.detailed_report].find((text) => text?.trim()),
    ...more,
    brief: paragraphs(shared, brief, more.brief),
  });
  const briefFor = async (topic: string): Promise<string> => {
    const related = (await store.related(topic)).filter(({ change }) => change !== order.change);
    const earlier = related.map(({ change, ref, excerpt }) => `${change} (${ref}):\n${fenced(excerpt)}`);
    return paragraphs(section("Your topic", topic), section("Earlier changes that may be related", bullets(earlier)));
  };

  const { topics } = order;
  if (topics.length < 2) return write(run, writing("1", await briefFor(topics[0] ?? state.request ?? ""), last));
  const reports = await sideBySide(
    topics.map(async (topic, i) => write(run, writing(`${i + 1}`, await briefFor(topic)))),
  );
  const found = reports.map(({ artifact }, i) => section(`The report on: ${topics[i]}`, fenced(artifact)));
  return write(run, writing("synthesis", paragraphs(...found), { ...last, prompt: "synthesis" }));
}

/** Explores for no change in particular: the findings are shown, and not stored. */
export async function explore(run: SddRun<ExploreOrder>): Promise<void> {
  const { artifact, summary, risks } = await exploreTopics(run);
  await conclude(run, { text: artifact.trim(), summary, risks, next: 'slipway sdd new <change> "<what to build>"' });
}
