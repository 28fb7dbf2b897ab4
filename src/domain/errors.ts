/** What the user typed or wrote can't be used. Nothing has changed. */
export class BadInput extends Error {}

/** The work can't go on: its checks can't run, or its bounded attempts are used up. */
export class Failure extends Error {}

/** Stops a run so that it can be resumed. */
export class Halt extends Error {
  readonly status: "paused" | "interrupted";

  constructor(status: Halt["status"], reason: string) {
    super(reason);
    this.status = status;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The cause of an error that nobody expected, in the user's terms where it is theirs to mend. */
export const causeOf = (error: unknown): string =>
  /ENOSPC|EDQUOT|No space left|Out of diskspace|quota exceeded/.test(messageOf(error))
    ? "The disk is full. Free some space, then try again."
    : messageOf(error);
