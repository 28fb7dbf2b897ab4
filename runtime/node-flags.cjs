const { join } = require("node:path");
const { pathToFileURL } = require("node:url");

/**
 * The flags that add slipway's reporter, kept in `folder`, to a `node --test` that was given `options`.
 * Node wants a destination for every reporter once there are two, and drops its default as soon as one is named.
 */
module.exports = function nodeFlags(options, folder, defaultReporter) {
  const count = (flag) => options.filter((option) => option.split("=")[0] === flag).length;
  const toStdout = "--test-reporter-destination=stdout";
  const flags = [`--test-reporter=${pathToFileURL(join(folder, "node-reporter.cjs"))}`, toStdout];
  if (count("--test-reporter") === 0) flags.push(`--test-reporter=${defaultReporter}`);
  if (count("--test-reporter-destination") === 0) flags.push(toStdout);
  return flags;
};
