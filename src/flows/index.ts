import type { Run } from "../build/run.ts";
import { build } from "./build.ts";
import { small } from "./small.ts";

/** A flow returns when its run is verified. Resuming a run is running its flow again. */
export const FLOWS: Record<string, (run: Run) => Promise<void>> = { build, small };
