import type { Finding } from "../domain/result.ts";
import { bullets, clip } from "../domain/wording.ts";

const MOST = 20;
const SEVERITIES = ["critical", "warning", "suggestion"];

/** Says what a reviewer must mend in its findings. */
export type Vet = (findings: readonly Finding[]) => Promise<{ faults: string[] }>;

export const trusting: Vet = async () => ({ faults: [] });

export const isCritical = (finding: Finding): boolean => finding.severity === "critical" && !finding.mended;

export const describeFinding = ({ file, line, problem }: Finding): string =>
  `${file ? `${file}${line ? `:${line}` : ""}: ` : ""}${problem}`;

export const describeFindings = (findings: readonly Finding[]): string => bullets(findings.map(describeFinding));

/** One finding for each place, the gravest first, and few enough to act on. */
export function mergeFindings(findings: readonly Finding[]): Finding[] {
  const rank = (finding: Finding): number =>
    SEVERITIES.indexOf(finding.severity) + (finding.mended ? SEVERITIES.length : 0);
  const byPlace = new Map<string, Finding>();
  for (const finding of findings.toSorted((a, b) => rank(a) - rank(b))) {
    const place = `${rank(finding)} ${finding.file} ${finding.line || finding.problem}`;
    const known = byPlace.get(place);
    const problem =
      known && !known.problem.includes(finding.problem)
        ? `${known.problem} Also: ${finding.problem}`
        : (known ?? finding).problem;
    byPlace.set(place, { ...(known ?? finding), problem: clip(problem, 2000) });
  }
  const merged = [...byPlace.values()];
  const unlisted = merged.slice(MOST).filter(isCritical).length;
  // Leaving a critical finding off the list must not clear it.
  const rest: Finding[] = unlisted
    ? [
        {
          severity: "critical",
          problem: `${unlisted} more critical findings were not listed: the whole change needs another look for faults of the same kinds.`,
        },
      ]
    : [];
  return [...merged.slice(0, MOST), ...rest];
}
