import { readFileSync } from "node:fs";
import { report } from "./report.js";

try {
  console.log(report(readFileSync(process.argv[2] ?? 0, "utf8")));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
