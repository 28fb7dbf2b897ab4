import { defineConfig } from "vitest/config";
import main from "../../vitest.config.js";

export default defineConfig({
  test: { ...main.test, include: ["test/agents/*.test.js"], exclude: [], testTimeout: 300_000, maxWorkers: 2 },
});
