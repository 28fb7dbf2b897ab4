export async function demo(): Promise<never> {
  throw new Error("x");
}
