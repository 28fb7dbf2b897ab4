const DEFAULTS = { timeoutMs: 30000, retries: 2 };

const renamed = ({ timeout, ...rest } = {}) => (timeout === undefined ? rest : { timeoutMs: timeout * 1000, ...rest });

/** The settings in force. Each layer is a parsed file, which callers keep and use again. */
export function loadSettings(...layers) {
  return Object.assign({}, DEFAULTS, ...layers.map(renamed));
}
