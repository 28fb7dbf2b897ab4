// Loaded into the CLI with --import. FAIL_AT="<how> <n>" makes its nth rename fail, or sends it that signal there.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const [how, at] = process.env.FAIL_AT.split(" ");
const { renameSync } = fs;
let calls = 0;

fs.renameSync = (...args) => {
  const due = ++calls === Number(at);
  if (due && how === "full") throw new Error("ENOSPC: no space left on device");
  renameSync(...args);
  if (due) process.kill(process.pid, how);
};
syncBuiltinESMExports();
