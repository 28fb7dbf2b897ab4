/** The settings in force. Each layer is a parsed file, which callers keep and use again. */
export function loadSettings(...layers) {
  const { timeout, ...settings } = Object.assign({ retries: 2 }, ...layers);
  return { timeoutMs: timeout ? timeout * 1000 : 30000, ...settings };
}
