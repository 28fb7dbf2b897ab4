import type { VNode } from "preact";
import type { Finding } from "../../domain/result.ts";
import type { RunView } from "../resources.ts";
import { useFiles, useRun } from "./data.ts";
import { Card, Sentence, useSome } from "./layout.tsx";
import { Mark, type Tone } from "./mark.tsx";
import { href } from "./route.ts";

const TONES: Record<Finding["severity"], Tone> = { critical: "bad", warning: "warn", suggestion: "note" };
const rank = ({ severity }: Finding): number => Object.keys(TONES).indexOf(severity);

export const openFindings = ({ findings }: RunView): Finding[] => findings.filter(({ mended }) => !mended);

/** The gravest first. */
export function Findings({ findings, most = 20 }: { findings: readonly Finding[]; most?: number }): VNode {
  const { run } = useRun();
  const changed = useFiles().value ?? [];
  const [shown, more] = useSome(
    findings.toSorted((a, b) => rank(a) - rank(b)),
    most,
  );
  return (
    <>
      <ul class="items">
        {shown.map(({ severity, file, line, problem, mended }, i) => {
          const place = [file, line].filter(Boolean).join(":");
          const inDiff = changed.some(({ path }) => path === file);
          return (
            <li key={i} class="marked">
              <Mark tone={mended ? "good" : TONES[severity]} />
              <div>
                <p class="text">
                  <Sentence text={problem} />
                </p>
                <p class="muted small">
                  <span class="capital">{severity}</span>
                  {mended && ", mended"}
                  {file && " · "}
                  {file && (inDiff ? <a href={href(run, "changes", file)}>{place}</a> : place)}
                </p>
              </div>
            </li>
          );
        })}
      </ul>
      {more}
    </>
  );
}

export function Rulings({ most, early }: { most: number; early?: boolean }): VNode | null {
  const { rulings } = useRun();
  const [shown, more] = useSome(rulings, most);
  if (!rulings.length) return null;
  return (
    <Card title="Rulings made for you" aside={rulings.length} early={early}>
      <ul class="items">
        {shown.map(({ question, choice, cost, by }) => (
          <li key={`${by} ${question}`}>
            <p class="text">
              <Sentence text={question} />
            </p>
            <p class="text strong">
              <Sentence text={choice} />
            </p>
            <p class="muted small">
              If wrong: <Sentence text={cost} />
              {by !== "plan" && ` · by ${by}`}
            </p>
          </li>
        ))}
      </ul>
      {more}
    </Card>
  );
}
