import { delimiter, dirname } from "node:path";

/** The whole environment of a Claude Code that talks to the scripted server, so that it can't reach a paid model. */
export function scriptedEnvironment(url: string, home: string): Record<string, string> {
  return {
    // A version manager's `node` may not work from another home.
    PATH: [dirname(process.execPath), process.env.PATH].filter(Boolean).join(delimiter),
    HOME: home,
    ANTHROPIC_API_KEY: "scripted-dummy-key",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  };
}
