import type { Finding } from "./result.ts";
import type { Evidence, Verdict } from "./verdict.ts";

/** One black-box test of the running product, as slipway itself ran it. */
export interface Trial {
  name: string;
  status: "PASS" | "FAIL";
  /** What slipway saw. */
  seen: string;
  evidence?: Evidence;
  /** Paths from the run's folder. */
  screenshots: string[];
}

/** What a flow has to say besides a change, or in place of one: a diagnosis, an answer, a review. */
export interface Conclusion {
  /** A later conclusion with the same title replaces this one. */
  title: string;
  /** Markdown that an agent wrote. */
  text: string;
  /** What slipway checked of it. */
  verdicts: Verdict[];
  findings?: Finding[];
  trials?: Trial[];
}
