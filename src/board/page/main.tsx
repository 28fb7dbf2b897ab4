import { render, type VNode } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { messageOf } from "../../domain/errors.ts";
import { report } from "./data.ts";
import { Frame } from "./frame.tsx";
import { Empty } from "./layout.tsx";
import { useRoute } from "./route.ts";
import { Run } from "./run.tsx";
import { Runs } from "./runs.tsx";

function Page(): VNode {
  const [named, tab, item] = useRoute();
  const [error, retry] = useErrorBoundary();
  useEffect(retry, [named, tab, item]);
  if (error)
    return (
      <Frame title="Failed" live={{}}>
        <Empty title="This view could not be drawn" command="slipway report">
          {messageOf(error)}. The run is not affected, and the terminal has the same facts.
        </Empty>
      </Frame>
    );
  const id = report?.run ?? named;
  return id ? <Run key={id} id={id} tab={tab} item={item} /> : <Runs toLatest={named === undefined} />;
}

render(<Page />, document.getElementById("page") as HTMLElement);
