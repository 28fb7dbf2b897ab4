import { loadSettings } from "./settings.js";

/** The options for one HTTP request. */
export function requestOptions(...layers) {
  const settings = loadSettings(...layers);
  return { attempts: settings.retries + 1, abortAfterMs: settings.timeoutMs || Infinity };
}
