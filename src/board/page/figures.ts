export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const whole = (n: number): string => n.toLocaleString("en");

export const date = (at: number): string =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
