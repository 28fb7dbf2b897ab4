import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Conclusion, Trial } from "../../domain/conclusion.ts";
import { useResource } from "./data.ts";
import { Gates, Ran } from "./gates.tsx";
import { Findings } from "./judgement.tsx";
import { Card, Loaded, Sentence } from "./layout.tsx";
import { Mark, outcomeOf } from "./mark.tsx";
import { Markdown } from "./markdown.tsx";

function Screenshot({ path, label }: { path: string; label: string }): VNode {
  const [large, setLarge] = useState(false);
  return (
    <Loaded from={useResource("screenshot", path)}>
      {(source) => (
        <button
          type="button"
          class="shot"
          aria-pressed={large}
          title="Change its size"
          onClick={() => setLarge(!large)}
        >
          <img src={source} alt={label} />
        </button>
      )}
    </Loaded>
  );
}

const Tried = ({ name, status, seen, evidence, screenshots }: Trial): VNode => (
  <li class="marked">
    <Mark {...outcomeOf(status)} />
    <div class="stack tight">
      <div>
        <h3>{name}</h3>
        <p class="text muted">
          <Sentence text={seen} />
        </p>
      </div>
      {screenshots.length > 0 && (
        <div class="shots">
          {screenshots.map((path, i) => (
            <Screenshot key={path} path={path} label={`${name}, screenshot ${i + 1}`} />
          ))}
        </div>
      )}
      {evidence && <Ran evidence={evidence} />}
    </div>
  </li>
);

/** What an agent concluded, and apart from it what slipway checked of that. */
export function Concluded({ title, text, verdicts, findings = [], trials = [] }: Conclusion): VNode {
  const passed = trials.filter(({ status }) => status === "PASS").length;
  const failedFirst = trials.toSorted((a, b) => a.status.localeCompare(b.status));
  return (
    <>
      <Card title={title}>
        <div class="body">
          <Markdown text={text} />
        </div>
        {verdicts.length > 0 && <h3 class="divider">What slipway checked</h3>}
        {verdicts.length > 0 && <Gates verdicts={verdicts} />}
        {findings.length > 0 && <h3 class="divider">Findings</h3>}
        {findings.length > 0 && <Findings findings={findings} />}
      </Card>
      {trials.length > 0 && (
        <Card title="Trials of the running product" aside={`${passed} of ${trials.length} passed`}>
          <ul class="items">
            {failedFirst.map((trial) => (
              <Tried key={trial.name} {...trial} />
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
