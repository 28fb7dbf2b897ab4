export const sum = (items, of = (item) => item) => items.reduce((total, item) => total + of(item), 0);

export const most = (items, of = (item) => item) => items.reduce((top, item) => Math.max(top, of(item)), 0);

/** The middle item, or the greater of the two. */
export const middle = (items, of = (item) => item) => items.toSorted((a, b) => of(a) - of(b))[items.length >> 1];

export const geometricMean = (items, of) => Math.exp(sum(items, (item) => Math.log(of(item))) / items.length);

export const times = (ratio, digits = 2) => `${ratio.toFixed(digits)}×`;

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const signed = (share) => `${share <= -0.0005 ? "−" : "+"}${percent(Math.abs(share))}`;

export const markdown = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
