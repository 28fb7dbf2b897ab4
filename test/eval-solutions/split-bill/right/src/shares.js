/** Each person's share of an amount, in cents. */
export function shares(cents, count) {
  const odd = cents % count;
  return Array.from({ length: count }, (_, i) => (cents - odd) / count + (i < Math.abs(odd) ? Math.sign(odd) : 0));
}
