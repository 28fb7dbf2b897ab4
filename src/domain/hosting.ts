import { agentOf, type Settings } from "./settings.ts";

/** What the receipt must say about the independence of a host's jobs. */
export function independenceOf(settings: Settings): string | undefined {
  const { inline = [] } = settings;
  const lost = [
    ...(inline.includes("reviewer") ? ["the reviewer was not independent"] : []),
    ...(inline.includes("verifier") ? ["the verifier was not independent"] : []),
    ...(inline.includes("tester") ? ["the hidden tests were not hidden"] : []),
  ];
  if (lost.length)
    return `The host did jobs inline, in one conversation: ${new Intl.ListFormat("en-GB").format(lost)}.`;
  if (agentOf(settings, "reviewer") === "host")
    return "The host did the jobs, and slipway can't see whether each had a fresh agent.";
  return undefined;
}
