import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Question } from "../../domain/result.ts";
import type { StopView } from "../resources.ts";
import { type Acting, Confirm } from "./actions.tsx";
import { Concluded } from "./conclusion.tsx";
import { report, useRun } from "./data.ts";
import { TaskGraph } from "./graph.tsx";
import { Rulings } from "./judgement.tsx";
import { Card, Command, Sentence, useSome } from "./layout.tsx";
import { Mark } from "./mark.tsx";
import { Markdown } from "./markdown.tsx";
import { href } from "./route.ts";

/** What the user consents to. It is shown letter for letter, and never folded away. */
const CONSENT = /^(Commands that will run|Approving also)/;
const GRAVE = /NO sandbox|^Approving also/;

function Item({ text }: { text: string }): VNode {
  const { run, rows } = useRun();
  const [first = "", ...rest] = text.split(/\n\s*/);
  const id = first.split(": ")[0] ?? "";
  const isTask = rest.length > 0 && rows.some((row) => row.id === id);
  return (
    <li>
      {isTask && (
        <a class="strong name" href={href(run, "tasks", id)}>
          {id}
        </a>
      )}
      <Sentence text={isTask ? first.slice(id.length + 1) : first} />
      {rest.length > 0 && <p class="muted small">{rest.join(" · ")}</p>}
    </li>
  );
}

function Listing({ title, items }: { title: string; items: string[] }): VNode {
  const exact = CONSENT.test(title);
  const [shown, more] = useSome(items, exact ? Infinity : 12);
  return (
    <Card title={title} aside={GRAVE.test(title) && <Mark tone="warn" label="Take care" />}>
      <ul class="items">
        {shown.map((item, i) =>
          exact ? (
            <li key={i}>
              <pre>{item}</pre>
            </li>
          ) : (
            <Item key={i} text={item} />
          ),
        )}
      </ul>
      {more}
    </Card>
  );
}

/** The page that the terminal shows, whole. Each of its titled lists becomes a card, and the rest leads. */
function PlanPage({ page }: { page: string }): VNode {
  const blocks = page.split("\n\n").map((block) => block.split("\n- "));
  const isList = ([title = "", ...items]: string[]): boolean =>
    items.length > 0 && !title.includes("\n") && !title.startsWith("Goal: ");
  const lines = blocks.flatMap((block) => (isList(block) ? [] : block.join("\n- ").split("\n")));
  return (
    <>
      <Card title="The plan">
        <div class="body terms">
          {lines.flatMap((line, i) => {
            const [, name, said = line] = /^(Goal|Critical path|Estimate): (.*)$/.exec(line) ?? [];
            return [
              <span key={`name ${i}`} class="muted">
                {name}
              </span>,
              <span key={i}>{said}</span>,
            ];
          })}
        </div>
      </Card>
      <TaskGraph />
      {blocks
        .filter(isList)
        .map(([title = "", ...items], i) =>
          title === "Rulings made for you" ? (
            <Rulings key={i} most={12} />
          ) : (
            <Listing key={i} title={title} items={items} />
          ),
        )}
    </>
  );
}

function Asked(props: Question & { name: string; answer: string; onAnswer(text: string): void }): VNode {
  const { question, options, cost, name, answer, onAnswer } = props;
  const [own, setOwn] = useState("");
  return (
    <fieldset class="card question" disabled={Boolean(report)}>
      <legend>{question}</legend>
      {options.map((option, i) => (
        <label key={option} class="option">
          <input
            type="radio"
            name={name}
            checked={answer === option}
            onChange={() => {
              setOwn("");
              onAnswer(option);
            }}
          />
          <span>
            {option} {i === 0 && <span class="tag">recommended</span>}
          </span>
        </label>
      ))}
      <input
        type="text"
        aria-label={`Your own answer to: ${question}`}
        placeholder="Or your own answer"
        value={own}
        onInput={({ currentTarget: { value } }) => {
          setOwn(value);
          onAnswer(value.trim() || (options[0] ?? ""));
        }}
      />
      <p class="muted small">If the recommendation is wrong: {cost}</p>
    </fieldset>
  );
}

function Prototype({ folder, frame }: NonNullable<StopView["prototype"]>): VNode {
  if (frame)
    return (
      <Card title="Try the prototype" aside="It runs in a sandbox">
        <iframe title="The prototype" src={frame} sandbox="allow-scripts allow-forms allow-modals" />
      </Card>
    );
  return (
    <Card title="Try the prototype">
      <div class="body stack tight">
        <p>{folder ? "It has no page. Try it in a terminal:" : "A report doesn't hold the prototype."}</p>
        {folder && <Command text={`cd '${folder.replaceAll("'", "'\\''")}'`} />}
      </div>
    </Card>
  );
}

function Reply({ stop, acting, answers }: { stop: StopView; acting: Acting; answers: string[] }): ComponentChildren {
  const [comment, setComment] = useState("");
  const { key, questions } = stop;
  const yes = questions ? "Send the answers" : isPlan(stop) ? "Approve and build" : "Approve";
  return (
    <>
      <button
        type="button"
        class="button primary"
        disabled={!acting.ready || comment.trim() !== ""}
        onClick={() => acting.start({ kind: "approve", stop: key, answers: questions && answers })}
      >
        {acting.busy === "approve" ? "Starting…" : yes}
      </button>
      {!questions && (
        <>
          <label class="field">
            Or say what should change
            <textarea rows={4} value={comment} onInput={(event) => setComment(event.currentTarget.value)} />
          </label>
          <button
            type="button"
            class={`button ${comment.trim() ? "primary" : ""}`}
            disabled={!acting.ready || !comment.trim()}
            onClick={() => acting.start({ kind: "comment", stop: key, comment })}
          >
            {acting.busy === "comment" ? "Sending…" : "Send it back"}
          </button>
        </>
      )}
      <hr />
      <Confirm label="Stop and discard" acting={acting} action={{ kind: "discard", stop: key }}>
        The run is closed and can't be resumed. Your checkout stays as it is. To decide later, just leave this page.
      </Confirm>
    </>
  );
}

const isPlan = ({ waits, questions, prototype }: StopView): boolean => !waits && !questions && !prototype;

/** Where the run waits for the user. */
export function Decision({ stop, acting }: { stop: StopView; acting: Acting }): VNode {
  const { conclusions, tasks } = useRun();
  const { questions, page, prototype } = stop;
  const [answers, setAnswers] = useState(questions?.map(({ options }) => options[0] ?? "") ?? []);
  return (
    <div class="decision">
      <div class="stack">
        {questions?.map((question, i) => (
          <Asked
            key={i}
            {...question}
            name={`question-${i}`}
            answer={answers[i] ?? ""}
            onAnswer={(text) => setAnswers(answers.with(i, text))}
          />
        ))}
        {page && isPlan(stop) && <PlanPage page={page} />}
        {page && !isPlan(stop) && (
          <section class="card padded">
            <Markdown text={page} />
          </section>
        )}
        {prototype && <Prototype {...prototype} />}
        {!page && isPlan(stop) && tasks > 0 && [<TaskGraph key="graph" />, <Rulings key="rulings" most={12} />]}
        {conclusions.map((one) => !page?.includes(one.text) && <Concluded key={one.title} {...one} />)}
      </div>
      <section class="card reply">
        <h2>{stop.waits ?? (questions ? "The planner has questions." : "The plan waits for your approval.")}</h2>
        {report ? (
          <p class="muted">This is a report. The reply is given at the terminal, or on the board.</p>
        ) : (
          <Reply stop={stop} acting={acting} answers={answers} />
        )}
      </section>
    </div>
  );
}
