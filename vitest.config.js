import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    exclude: [...configDefaults.exclude, "test/agents/**", "test/slow/**"],
    // No test mocks a module, so a worker can load each one once for all its files.
    isolate: false,
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    maxConcurrency: 2,
  },
});
