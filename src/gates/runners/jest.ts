import { type Flags, withFiles, withoutPaths } from "./arguments.ts";
import type { Runner } from "./runner.ts";
import { programOf } from "./shell.ts";

const FLAGS: Flags = {
  valued: `-c --config -t --testNamePattern -w --maxWorkers --env --testEnvironment --testTimeout --rootDir --preset
    --outputFile --coverageDirectory --coverageProvider --collectCoverageFrom --cacheDirectory --maxConcurrency --seed`,
  plain: `-i --runInBand --ci --coverage --verbose --silent --forceExit --detectOpenHandles --passWithNoTests --colors
    --json -u --updateSnapshot --runTestsByPath`,
  lists: `--projects --selectProjects --ignoreProjects --reporters --roots --testMatch --testRegex --setupFiles
    --setupFilesAfterEnv --coverageReporters --testPathIgnorePatterns --testPathPattern --testPathPatterns`,
  dropped: "--testPathPattern --testPathPatterns --runTestsByPath",
  unsafe: "--shard -o --onlyChanged --changedSince --lastCommit --findRelatedTests --watch",
};

const isJest = (word: string): boolean => /^jest(\.js)?$/.test(programOf(word));

export const jest: Runner = {
  // Projects of ES modules run `node --experimental-vm-modules node_modules/jest/bin/jest.js`.
  match(words) {
    const at = programOf(words[0]) === "node" ? words.findIndex((word, index) => index > 0 && !/^-/.test(word)) : 0;
    return isJest(words[at] ?? "") ? at + 1 : 0;
  },

  narrow({ args }, files) {
    const flags = withoutPaths(args, FLAGS);
    return withFiles(flags && [...flags, "--runTestsByPath"], files, /\.[cm]?[jt]sx?$/);
  },
};
