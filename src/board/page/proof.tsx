import type { VNode } from "preact";
import type { Compliance } from "../../domain/verdict.ts";
import { useRun } from "./data.ts";
import { Gaps, Gates } from "./gates.tsx";
import { Findings } from "./judgement.tsx";
import { Card, Empty, Sentence, useSome } from "./layout.tsx";
import { Badge, outcomeOf } from "./mark.tsx";

const ORDER = ["FAIL", "SKIP", "PASS"];
const GATE_ORDER = ["fail", "pass", "skip"];
const ordered = <T extends { status: string }>(items: readonly T[], order: string[]): T[] =>
  items.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
const WORDS = { PASS: "Met", FAIL: "Not met", SKIP: "Not shown" };

/** Each test on a line of its own, and so the remark in brackets that may follow them. */
const lineByLine = (shownBy: string): string =>
  shownBy.replace(/ (\(no test names .*)|; /g, (_, remark = "") => `\n${remark}`);

function Matrix({ requirements }: { requirements: readonly Compliance[] }): VNode {
  const [shown, more] = useSome(ordered(requirements, ORDER), 30);
  const met = requirements.filter(({ status }) => status === "PASS").length;
  return (
    <Card title="Requirements" aside={`${met} of ${requirements.length} met`}>
      <table class="matrix">
        <thead>
          <tr>
            <th>Result</th>
            <th>Requirement</th>
            <th>Shown by</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ id, text, status, shownBy }) => (
            <tr key={id}>
              <td>
                <Badge tone={outcomeOf(status).tone} label={WORDS[status]} />
              </td>
              <td>
                <Sentence text={text} />
                <p class="muted small">{id}</p>
              </td>
              <td class="muted small text">
                <Sentence text={lineByLine(shownBy)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Card>
  );
}

export function Proof(): VNode {
  const { gates, requirements, earlier, findings, refusals, caveats, status } = useRun();
  if (!gates.length && !requirements.length && !refusals.length)
    return (
      <Empty title={status === "failed" ? "The run ended before its proof" : "Nothing is proved yet"}>
        The result's gates run once every task is done. Each task's own gates are on its page.
      </Empty>
    );
  return (
    <div class="stack">
      {requirements.length > 0 && <Matrix requirements={requirements} />}
      {refusals.length > 0 && (
        <Card title="Red gates of unfinished tasks">
          <Gates verdicts={refusals} named opened />
        </Card>
      )}
      {gates.length > 0 && (
        <Card title="Gates" aside="slipway ran each of these itself">
          <Gates verdicts={ordered(gates, GATE_ORDER)} opened />
          {caveats.length > 0 && <h3 class="divider">Limits of this proof</h3>}
          <Gaps gaps={caveats} />
        </Card>
      )}
      {earlier.length > 0 && (
        <Card title="Red before a fix">
          <Gates verdicts={earlier} />
        </Card>
      )}
      {findings.length > 0 && (
        <Card title="Findings" aside={findings.length}>
          <Findings findings={findings} />
        </Card>
      )}
    </div>
  );
}
