// Loads the chunks that scripts/build.js makes of the `slipway` command. It imports nothing, as even Node's own
// modules cost more through `import`.
const { readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire, isBuiltin } = process.getBuiltinModule("node:module");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { Script } = process.getBuiltinModule("node:vm");

const FOLDER = new URL("../bundle/", import.meta.url);
const require = createRequire(import.meta.url);
const loaded = new Map<string, { exports: unknown }>();

/** V8 ignores bytecode that another version of it made, and compiles the source. */
export function compile(chunk: string): InstanceType<typeof Script> {
  const filename = fileURLToPath(new URL(chunk, FOLDER));
  return new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.v8`) });
}

/** The exports of a chunk, or of a module that is not bundled. */
export function load(name: string): unknown {
  if (!name.startsWith("./")) return require(isBuiltin(name) ? name : fileURLToPath(import.meta.resolve(name)));
  let module = loaded.get(name);
  if (!module) {
    module = { exports: {} };
    compile(name).runInThisContext()(module, load, FOLDER, import.meta.resolve);
    loaded.set(name, module);
  }
  return module.exports;
}
