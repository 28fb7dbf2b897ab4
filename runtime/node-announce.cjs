// A test's event names the file that called test(), which can be a helper. Output is the one event that names the
// file being run, so each test file starts by printing an empty line.
if (require("node:worker_threads").isMainThread && process.env.SLIPWAY_HOOKS) {
  require("./hooks.cjs").unhook();
  if (process.env.NODE_TEST_CONTEXT) {
    // Otherwise --test-force-exit drops the results that are still waiting for the pipe.
    process.stdout._handle?.setBlocking?.(true);
    process.stdout.write("\n");
  }
}
