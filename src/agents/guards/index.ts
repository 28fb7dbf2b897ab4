import { invocationsOf } from "./invocations.ts";
import { type GuardContext, rules } from "./rules.ts";

/**
 * Why the command is refused and the right way to do it, or undefined to let it through.
 * This is only early advice, so what can't be understood is left to the sandbox.
 */
export function guardCommand(command: string, context: GuardContext): string | undefined {
  try {
    for (const invocation of invocationsOf(command, context.cwd)) {
      for (const rule of rules) {
        const reason = rule(invocation, context);
        if (reason) return reason;
      }
    }
    return undefined;
  } catch {
    return undefined;
  }
}
