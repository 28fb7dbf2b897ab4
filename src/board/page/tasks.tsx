import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { duration } from "../../domain/wording.ts";
import type { TaskRow } from "../resources.ts";
import { useRun } from "./data.ts";
import { TaskGraph } from "./graph.tsx";
import { Card, Empty, useSome } from "./layout.tsx";
import { Badge, taskSign } from "./mark.tsx";
import { href } from "./route.ts";

const MOST_ROWS = 40;

/** In a long list, those that need attention come first. */
const ATTENTION = ["failed", "refused", "building", "checking", "waiting", "blocked", "pending", "done"];
const urgency = ({ status }: TaskRow): number => ATTENTION.indexOf(status);

export function Tasks(): VNode {
  const { rows, run, status } = useRun();
  const [words, setWords] = useState("");
  const long = rows.length > MOST_ROWS;
  const matching = (long ? rows.toSorted((a, b) => urgency(a) - urgency(b)) : rows).filter((row) =>
    `${row.id} ${row.title} ${taskSign(row.status, status).label}`.toLowerCase().includes(words.trim().toLowerCase()),
  );
  const [shown, more] = useSome(matching, MOST_ROWS);
  if (!rows.length) return <Empty title="No tasks yet">They appear here once there is a plan.</Empty>;
  const priced = rows.some(({ cost }) => cost);
  const filter = long && (
    <input
      type="search"
      aria-label="Filter the tasks"
      placeholder="Filter by name or state"
      value={words}
      onInput={(event) => setWords(event.currentTarget.value)}
    />
  );
  return (
    <div class="stack">
      <TaskGraph />
      <Card title="Tasks" aside={filter}>
        <table>
          <thead>
            <tr>
              <th>Task</th>
              <th>State</th>
              <th class="wide">Model</th>
              <th class="figure wide">Agents' time</th>
              {priced && <th class="figure wide">Cost</th>}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ id, title, status: own, reason, model, seconds, cost }) => (
              <tr key={id}>
                <td>
                  <a class="strong name" href={href(run, "tasks", id)}>
                    {id}
                  </a>{" "}
                  {title}
                  {reason && <p class="muted small">{reason.split("\n")[0]}</p>}
                </td>
                <td>
                  <Badge {...taskSign(own, status)} />
                </td>
                <td class="muted wide whole">{model}</td>
                <td class="figure wide">{model && duration(seconds)}</td>
                {priced && <td class="figure wide">{cost}</td>}
              </tr>
            ))}
          </tbody>
        </table>
        {!shown.length && <p class="quiet">No task matches “{words}”.</p>}
        {more}
      </Card>
    </div>
  );
}
