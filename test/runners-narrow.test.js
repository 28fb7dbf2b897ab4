import { expect, test } from "vitest";
import { narrow } from "../src/gates/runners/index.ts";

const files = ["test/a b.test.js", "tests/test_a.py", "tests/conftest.py", "pkg/a_test.go", "tests/api.rs", "a.json"];
const js = "'test/a b.test.js'";
const scripts = {
  test: "TZ=UTC node --import ./setup.js --test test/*.test.js",
  unit: "vitest --config unit.config.js src",
  alias: "npm run unit",
  loop: "npm run loop",
  built: "jest",
  prebuilt: "tsc",
  both: "tsc && jest",
};

test.each([
  ["npm test", `TZ=UTC node --import ./setup.js --test ${js}`],
  ["CI=1 npm run -s unit -- --bail 1", `CI=1 vitest run --config unit.config.js --bail 1 ${js}`],
  ["pnpm alias", `vitest run --config unit.config.js ${js}`],
  ["npx vitest run", `npx vitest run ${js}`],
  ["yarn jest src --selectProjects a b", `yarn jest --selectProjects a b --runTestsByPath ${js}`],
  ["tsx --test --test-name-pattern 'a b' test", `tsx --test --test-name-pattern 'a b' ${js}`],
  ["mocha -r setup.js --recursive test", `mocha -r setup.js --recursive ${js}`],
  [
    "uv run --with pytest pytest -q tests -k 'not slow'",
    "uv run --with pytest pytest -q -k 'not slow' tests/test_a.py",
  ],
  ["python3 -m pytest tests --cov", "python3 -m pytest --cov -- tests/test_a.py"],
  ["go test -race -tags db ./... -args -x", "go test -race -tags db ./pkg -args -x"],
  ["cargo test --all-targets --features a -- --nocapture", "cargo test --features a --test api -- --nocapture"],
])("narrows %s", (command, narrowed) => {
  expect(narrow(command, files, scripts)).toBe(narrowed);
});

test.each([
  "npm run built",
  "npm run both",
  "npm run loop",
  "npm run missing",
  "npm test --workspaces",
  "pnpm -r test",
  "pnpm -r exec jest",
  "jest | tee log",
  "jest $FLAGS",
  "pytest --unknown word",
  "vitest --root app",
  "node script.js --test",
  "go -C svc test ./...",
  "make test",
  "",
])("leaves %j whole", (command) => {
  expect(narrow(command, files, scripts)).toBeUndefined();
});

test("gives up when no file suits the runner, or when one can't be chosen", () => {
  expect(narrow("pytest", ["a.test.js"], {})).toBeUndefined();
  expect(narrow("cargo test", ["tests/api.rs", "src/lib.rs"], {})).toBeUndefined();
});
