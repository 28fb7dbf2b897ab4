import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { RunView } from "../resources.ts";
import { type Acting, useActing } from "./actions.tsx";
import { CurrentRun, treeStamp, useLive } from "./data.ts";
import { Diff } from "./diff.tsx";
import { date } from "./figures.ts";
import { Frame } from "./frame.tsx";
import { Loaded, Problem } from "./layout.tsx";
import { Badge, runSign } from "./mark.tsx";
import { Proof } from "./proof.tsx";
import { href, type Tab } from "./route.ts";
import { Decision } from "./stop.tsx";
import { Summary } from "./summary.tsx";
import { Task } from "./task.tsx";
import { Tasks } from "./tasks.tsx";
import { Time } from "./time.tsx";

function tabsOf({ stop, buildsNothing, requirements }: RunView): [Tab, string][] {
  const tabs: [Tab, string, boolean][] = [
    ["", stop ? "Decision" : "Summary", true],
    ["changes", "Changes", !buildsNothing],
    ["proof", "Proof", !buildsNothing || requirements.length > 0],
    ["tasks", "Tasks", !buildsNothing],
    ["time", "Time and cost", true],
  ];
  return tabs.flatMap(([tab, name, offered]) => (offered ? [[tab, name]] : []));
}

function Content({ view, tab, item, acting }: { view: RunView; tab: string; item?: string; acting: Acting }): VNode {
  if (tab === "changes") return <Diff sought={item} stamp={treeStamp(view)} />;
  if (tab === "proof") return <Proof />;
  if (tab === "tasks") return item ? <Task key={item} id={item} /> : <Tasks />;
  if (tab === "time") return <Time />;
  return view.stop ? <Decision key={view.stop.key} stop={view.stop} acting={acting} /> : <Summary acting={acting} />;
}

export function Run({ id, tab = "", item }: { id: string; tab?: string; item?: string }): VNode {
  const live = useLive("run", id);
  const acting = useActing(id, !live.disconnected);
  const content = useRef<HTMLDivElement>(null);
  // A link that was followed has left the page, and the keyboard would start again from the top.
  useEffect(() => {
    if (document.activeElement === document.body) content.current?.focus({ preventScroll: true });
  }, [tab, item]);
  return (
    <Frame title={live.value ? `${runSign(live.value).label}: ${live.value.title}` : id} live={live} run={id}>
      <Loaded from={live}>
        {(view) => (
          <CurrentRun value={view}>
            <header class="run">
              <h1>{view.title}</h1>
              <p class="meta">
                <Badge {...runSign(view)} />
                <span>
                  Started {date(view.startedAt)} · {view.flow} flow
                </span>
              </p>
              <nav aria-label="Views of this run">
                {tabsOf(view).map(([one, name]) => (
                  <a key={one} href={href(id, one)} aria-current={one === tab ? "page" : undefined}>
                    {name}
                  </a>
                ))}
              </nav>
            </header>
            <div class="content" ref={content} tabIndex={-1}>
              {acting.error && <Problem>{acting.error}</Problem>}
              <Content view={view} tab={tab} item={item} acting={acting} />
            </div>
          </CurrentRun>
        )}
      </Loaded>
    </Frame>
  );
}
