/** Each person's share of an amount, in cents. */
export function shares(cents, count) {
  return Array.from({ length: count }, (_, i) => Math.floor(cents / count) + (i < cents % count ? 1 : 0));
}
