import type { ComponentChildren, VNode } from "preact";
import { clip, count, dollars, duration, some } from "../../domain/wording.ts";
import { cost } from "../../journal/spend.ts";
import type { RunView } from "../resources.ts";
import { type Acting, Confirm } from "./actions.tsx";
import { report, useFiles, useRun } from "./data.ts";
import { Size, sizeOf } from "./diff.tsx";
import { whole } from "./figures.ts";
import { openFindings } from "./judgement.tsx";
import { Command, Sentence } from "./layout.tsx";
import { Mark, runSign, type Tone } from "./mark.tsx";
import { href, type Tab } from "./route.ts";

type Said = [headline: string, detail: string, tone?: Tone];

function underWay(view: RunView): Said {
  const { tasks, done, working } = view;
  const agents = working.length ? `${count(working.length, "agent")} at work.` : "slipway is preparing or checking.";
  if (!tasks) return [working.some(({ role }) => role === "planner") ? "Planning" : "Working", agents];
  return [done < tasks ? "Building" : "Proving the result", agents];
}

/** What is left for the reader to weigh, though no gate is red. */
function toWeigh(view: RunView): string {
  const [findings, rulings] = [openFindings(view).length, view.rulings.length];
  const unshown = view.requirements.filter(({ status }) => status !== "PASS").length;
  const points = [
    ...(findings ? [count(findings, "open finding")] : []),
    ...(rulings ? [count(rulings, "ruling")] : []),
    ...(unshown ? [`${count(unshown, "requirement")} that no passing test shows`] : []),
    ...(view.unplanned.length ? [count(view.unplanned.length, "unplanned edit")] : []),
    ...(view.caveats.length ? [`${count(view.caveats.length, "limit")} of the proof`] : []),
  ];
  return points.length ? ` Left for you to weigh: ${new Intl.ListFormat("en-GB").format(points)}.` : "";
}

function verdictOf(view: RunView): Said {
  const { status, reason = "", landed, buildsNothing } = view;
  if (status === "running") return underWay(view);
  if (status === "verified" && buildsNothing)
    return ["Finished", "This run built no change, so there is nothing to accept.", "note"];
  if (status === "verified") return ["Verified, and ready to accept", `No gate is red.${toWeigh(view)}`];
  if (status === "failed") return [buildsNothing ? "Failed" : "Not verified", reason];
  if (status === "discarded") return ["Discarded", "Nothing of it reached your checkout."];
  if (status !== "accepted") return [runSign(view).label, `${reason} Its work is kept.`];
  const branch = landed?.branch ? ` on the branch ${landed.branch}` : "";
  const where = landed?.commit
    ? `It is commit \`${landed.commit.slice(0, 10)}\`${branch}.`
    : "It is in the working files.";
  return landed?.verified ? ["Verified and accepted", where] : ["Accepted without being verified", where, "warn"];
}

/** The commands in the terminal's line of advice, without its remark in brackets. */
const commandsIn = (advice = ""): string[] => advice.split("    ")[0]?.match(/slipway .+?(?=, | or slipway|$)/g) ?? [];

function Fact(props: { name: string; tab: Tab; children: ComponentChildren; rest?: ComponentChildren }): VNode {
  return (
    <a class="fact" href={href(useRun().run, props.tab)}>
      <span class="muted small">{props.name}</span>
      <span>
        <strong>{props.children}</strong> <span class="muted small">{props.rest}</span>
      </span>
    </a>
  );
}

function Facts(): VNode {
  const view = useRun();
  const { gates, requirements, spend, budget, notional } = view;
  const files = useFiles().value;
  const having = (status: string): number => gates.filter((gate) => gate.status === status).length;
  const met = requirements.filter(({ status }) => status === "PASS").length;
  const allPriced = spend.usd !== null && !spend.unpricedTokens;
  return (
    <div class="facts">
      {!view.buildsNothing && (
        <Fact name="Changed" tab="changes" rest={files && <Size {...sizeOf(files)} />}>
          {files ? count(files.length, "file") : "…"}
        </Fact>
      )}
      {view.tasks > 0 && (
        <Fact name="Tasks" tab="tasks" rest="done">
          {whole(view.done)} of {whole(view.tasks)}
        </Fact>
      )}
      {gates.length > 0 && (
        <Fact name="Gates" tab="proof" rest={having("skip") ? `${having("skip")} skipped` : ""}>
          {having("fail") ? `${having("fail")} failed` : `${having("pass")} passed`}
        </Fact>
      )}
      {requirements.length > 0 && (
        <Fact name="Requirements" tab="proof" rest="met">
          {met} of {requirements.length}
        </Fact>
      )}
      <Fact name="Time" tab="time">
        {duration(view.seconds)}
      </Fact>
      <Fact name={notional ? "Cost, notional" : "Cost"} tab="time" rest={allPriced && `of ${dollars(budget)}`}>
        {cost(spend) ?? (spend.jobs ? "Not reported" : "None yet")}
      </Fact>
    </div>
  );
}

export function Verdict({ acting }: { acting: Acting }): VNode {
  const view = useRun();
  // Between a reply and the process that takes it up, the run is still paused.
  const starting = acting.busy && acting.busy !== "stop" && acting.busy !== "discard" && view.status === "paused";
  const [headline, detail, tone = runSign(view).tone]: Said = starting
    ? ["Starting", "Your reply is recorded.", "busy"]
    : verdictOf(view);
  const running = view.status === "running";
  return (
    <section class={`card verdict ${tone}`}>
      <div class="top">
        <Mark tone={tone} />
        <div class="words">
          <h2 aria-live="polite">{headline}</h2>
          <p class="text">
            <Sentence text={clip(some(detail.replace(/^- /gm, "• ").split("\n"), 6, "\n"), 900)} />
          </p>
        </div>
        <div class="next">
          {!running && !starting && commandsIn(view.next).map((text) => <Command key={text} text={text} />)}
          {running && !report && (
            <Confirm label="Stop" acting={acting} action={{ kind: "stop" }}>
              Its work is kept, and <code>slipway resume</code> goes on with it.
            </Confirm>
          )}
        </div>
      </div>
      <Facts />
    </section>
  );
}
