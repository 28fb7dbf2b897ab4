// Both ends of agent.sh: what it is to do, and what it was asked.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";

const literal = (text) => `'${String(text).replaceAll("'", `'\\''`)}'`;
const print = (text) => `printf %b ${literal(text.replaceAll("\\", "\\\\").replaceAll("\0", "\\0000"))}`;

function stepAsShell({ write = {}, sh, sleep, raw, result, linger, exit }) {
  const files = Object.entries(write);
  const reply = raw ?? JSON.stringify({ status: "ok", executive_summary: "Done.", ...result });
  return [
    "set -e",
    ...files.flatMap(([path, text]) =>
      text === null
        ? `rm -- ${literal(path)}`
        : [
            `[ -d ${literal(dirname(path))} ] || mkdir -p -- ${literal(dirname(path))}`,
            `${print(text)} >${literal(path)}`,
          ],
    ),
    sh && `bash --norc -c ${literal(sh)} || exit 1`,
    sleep && `sleep ${sleep}`,
    exit === undefined && `${print(reply)} >"$SLIPWAY_RESULT"`,
    'echo "$SLIPWAY_ROLE:$SLIPWAY_TASK" >>"$shared/finished.txt"',
    linger && `sleep ${linger}`,
    `exit ${exit ?? 0}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** A job follows the steps for "role:task", else those for "role": one a call, and the last repeated. */
export function scriptAsShell(script) {
  const keys = Object.keys(script).sort((a, b) => b.includes(":") - a.includes(":"));
  const cases = keys.flatMap((key) => {
    const job = key.includes(":") ? literal(key) : `${literal(key)}:*`;
    const steps = [script[key] ?? {}].flat();
    return steps.map((step, i) => `${i < steps.length - 1 ? i : "*"}/${job}) ${stepAsShell(step)} ;;`);
  });
  return ['case "$earlier/$name:$SLIPWAY_TASK" in', ...cases, `*) ${stepAsShell({})} ;;`, "esac", ""].join("\n");
}

export function callIn(line) {
  const { file, ...call } = JSON.parse(line);
  return file ? { ...call, task: call.task || undefined, prompt: readFileSync(file, "utf8") } : call;
}
