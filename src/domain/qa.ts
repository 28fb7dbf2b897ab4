/** What the qa role adds to the envelope. */
export const qaFields = {};
