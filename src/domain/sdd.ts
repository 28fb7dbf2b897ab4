/** Where spec-driven changes are kept. */
export const STORES = ["openspec", "engram", "none"] as const;

export type StoreKind = (typeof STORES)[number];
