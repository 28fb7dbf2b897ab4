/** Each person's share of an amount, in cents. */
export function shares(cents, count) {
  return Array.from({ length: count }, () => Math.round(cents / count));
}
