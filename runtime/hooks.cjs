// SLIPWAY_HOOKS holds, for each variable that slipway added to, the text that it added.
const added = () => JSON.parse(process.env.SLIPWAY_HOOKS ?? "{}");

/** Makes the Node processes that this one starts load `file` first. */
function hook(file) {
  const text = `--require "${file.replace(/["\\]/g, "\\$&")}"`;
  process.env.NODE_OPTIONS = `${text} ${process.env.NODE_OPTIONS ?? ""}`;
  process.env.SLIPWAY_HOOKS = JSON.stringify({ NODE_OPTIONS: text });
}

/** Gives the variables back, so that a runner which a test starts behaves as usual and is not reported. */
function unhook() {
  for (const [name, text] of Object.entries(added())) {
    const rest = process.env[name]?.replaceAll(text, "").trim();
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
  delete process.env.SLIPWAY_HOOKS;
}

module.exports = { added, hook, unhook };
