const MB = 1024 * 1024;

/** The largest input of each kind, in bytes. */
export const LARGEST = {
  request: 2 * MB,
  plan: 8 * MB,
  settings: MB,
  attachment: 32 * MB,
  artifact: 8 * MB,
  result: 8 * MB,
  log: 64 * MB,
} as const;

export const tooLarge = (kind: keyof typeof LARGEST): string =>
  `it is larger than ${LARGEST[kind] / MB} MB, the limit for one ${kind}`;
