import { chromium } from "playwright-core";
import { findBrowser } from "../../dist/workspace/browser.js";
import { until } from "./project.js";

/** Starts `slipway board` in a project, which ends it when it is removed. */
export async function startBoard(repo, ...args) {
  const board = repo.start(["board", "--json", ...args]);
  await until(() => board.text.stdout || board.child.exitCode !== null, "the board's address");
  return { url: JSON.parse(board.text.stdout).url, board };
}

/** A browser that can't resolve any name, so that no page of a test reaches beyond this machine. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: findBrowser(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
