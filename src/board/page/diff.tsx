import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count } from "../../domain/wording.ts";
import type { ChangedFile } from "../resources.ts";
import { useResource, useRun } from "./data.ts";
import { whole } from "./figures.ts";
import { highlighted, languageOf } from "./highlight.tsx";
import { Empty, Fold, Loaded, useSome } from "./layout.tsx";

/** Files are open from the start until this many lines are on the page. */
const OPEN_LINES = 1200;

export const sizeOf = (files: readonly ChangedFile[]): Pick<ChangedFile, "added" | "removed"> => ({
  added: files.reduce((sum, { added }) => sum + added, 0),
  removed: files.reduce((sum, { removed }) => sum + removed, 0),
});

export const Size = ({
  added,
  removed,
  binary,
}: Pick<ChangedFile, "added" | "removed"> & { binary?: boolean }): VNode => (
  <span class="size">
    {binary && "binary"}
    {added > 0 && <span class="good">+{whole(added)}</span>}
    {removed > 0 && <span class="bad">−{whole(removed)}</span>}
  </span>
);

export function FileName({ path, from }: ChangedFile): VNode {
  const cut = path.lastIndexOf("/") + 1;
  return (
    <span class="path">
      <span class="muted">
        {from && `${from} → `}
        {path.slice(0, cut)}
      </span>
      {path.slice(cut)}
      {useRun().unplanned.includes(path) && <span class="tag warn">not in the plan</span>}
    </span>
  );
}

/** The two sides are highlighted apart, since only each side on its own is valid code. */
function hunkLines(hunk: string, language: string): VNode[] {
  const lines = hunk.replace(/\r?\n$/, "").split(/\r?\n/);
  const [, before = 0, after = 0] = /^@@ -(\d+)\S* \+(\d+)/.exec(hunk)?.map(Number) ?? [];
  const side = (sign: string): (VNode | string)[][] =>
    highlighted(
      lines.flatMap((line) => (line[0] === sign || line[0] === " " ? line.slice(1) : [])),
      language,
    );
  const [old, fresh] = [side("-"), side("+")];
  let [i, j] = [0, 0];
  return lines.map((line, key) => {
    const sign = line[0] ?? "";
    const kind = { "+": "added", "-": "removed", " ": "kept" }[sign];
    if (!kind)
      return (
        <div key={key} class="between">
          {line.replace(/^\\ /, "")}
        </div>
      );
    const code = sign === "-" ? old[i] : fresh[j];
    return (
      <div key={key} class={`line ${kind}`}>
        <span class="number" data-number={sign === "+" ? "" : before + i++} />
        <span class="number" data-number={sign === "-" ? "" : after + j++} />
        <span class="sign">{sign}</span>
        <code>{code}</code>
      </div>
    );
  });
}

function Patch({ path, patch = "", withheld, binary }: ChangedFile): VNode {
  const lines = useMemo(
    () => patch.split(/(?<=\n)(?=@@ )/).map((hunk) => hunkLines(hunk, languageOf(path))),
    [patch, path],
  );
  if (patch) return <div class="patch">{lines}</div>;
  return <p class="quiet">{withheld ?? (binary ? "A binary file." : "No line changed.")}</p>;
}

function Files({ files, sought }: { files: ChangedFile[]; sought?: string }): VNode {
  const [shown, more] = useSome(files, Math.max(100, files.findIndex(({ path }) => path === sought) + 1));
  let room = OPEN_LINES;
  return (
    <div class="stack tight">
      <p class="lead">
        {count(files.length, "file")} changed <Size {...sizeOf(files)} />
      </p>
      {shown.map((file) => {
        const lines = file.added + file.removed + 10;
        const open = lines <= room;
        if (open) room -= lines;
        const head = (
          <>
            <FileName {...file} />
            <Size {...file} />
          </>
        );
        return (
          <Fold key={file.path} kind="card file" head={head} open={open} sought={file.path === sought}>
            <Patch {...file} />
          </Fold>
        );
      })}
      {more}
    </div>
  );
}

/** The change of one task, or of the whole run. */
export function Diff({ task, sought, stamp }: { task?: string; sought?: string; stamp: string }): VNode {
  const { status } = useRun();
  const later = status === "running" || status === "paused" || status === "interrupted";
  return (
    <Loaded from={useResource("diff", task, stamp)}>
      {(files) =>
        files.length ? (
          <Files files={files} sought={sought} />
        ) : (
          <Empty title={later ? "No change yet" : "Nothing was changed"}>
            {later && `The diff appears here once ${task ? "its builder hands in" : "a task passes its gates"}.`}
          </Empty>
        )
      }
    </Loaded>
  );
}
