import type { VNode } from "preact";
import type { Compliance } from "../../domain/verdict.ts";
import { useRun } from "./data.ts";
import { Gaps, Gates } from "./gates.tsx";
import { Findings } from "./judgement.tsx";
import { Card, Empty, Sentence, useSome } from "./layout.tsx";
import { Badge, outcomeOf } from "./mark.tsx";

const ORDER = ["FAIL", "SKIP", "PASS"];
const place = ({ status }: { status: string }): number => ORDER.indexOf(status.toUpperCase());
const WORDS = { PASS: "Met", FAIL: "Not met", SKIP: "Not shown" };

function Matrix({ requirements }: { requirements: readonly Compliance[] }): VNode {
  const [shown, more] = useSome(
    requirements.toSorted((a, b) => place(a) - place(b)),
    30,
  );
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
              <td class="muted small text">{shownBy.replaceAll("; ", "\n")}</td>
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
          <Gates
            verdicts={gates.toSorted((a, b) => Number(b.status === "fail") - Number(a.status === "fail"))}
            opened
          />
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
