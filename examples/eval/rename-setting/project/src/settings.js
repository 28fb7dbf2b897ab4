const DEFAULTS = { timeout: 30, retries: 2 };

/** The settings in force. Each layer is a parsed file, which callers keep and use again. */
export function loadSettings(...layers) {
  return Object.assign({}, DEFAULTS, ...layers);
}
