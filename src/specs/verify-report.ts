import { type Line, type Source, scan } from "./markdown.ts";

const LABEL = /^\W*(?:(?:final|overall|verification)\s+)?(verdict|status|result)\b[\s*_|]*(?::|-|—|$|(?<=\|\s*))(.*)$/i;

/** The line on which a report that Agent Teams Lite or a person wrote says that the change failed, if it does. */
export function failureIn(report: Source): Line | undefined {
  const lines = scan(report).lines.filter(({ live }) => live.trim());
  const rulings = lines.flatMap((line, i) => {
    const [, label, rest = ""] = LABEL.exec(line.live) ?? [];
    const said = /\w/.test(rest) ? rest : (lines[i + 1]?.live ?? "");
    const word = label && /^\W*(?:verdict\W+)?(not\s+pass|fail|pass)/i.exec(said)?.[1];
    return word ? { line, final: /verdict/i.test(label), failed: !/^pass/i.test(word) } : [];
  });
  // A status may be that of one part, such as the build. A verdict is on the whole, and a later one replaces an earlier.
  const verdict = rulings.findLast(({ final }) => final);
  if (verdict) return verdict.failed ? verdict.line : undefined;
  const critical = lines.find(({ live }, i) => {
    const [heading, rest = ""] = /^\W*CRITICAL\b(?:\s+[Ii]ssues)?[\s*]*(?:\([^)]*\))?[\s*:—-]*(.*)$/.exec(live) ?? [];
    const first = /\w/.test(rest) ? rest : (lines[i + 1]?.live ?? "");
    return heading && /\w/.test(first) && !/^#|^\W*(none|no|n\/a|0|WARNINGS?|SUGGESTIONS?)\b/i.test(first);
  });
  return rulings.find(({ failed }) => failed)?.line ?? (rulings.length ? undefined : critical);
}
