import { z } from "zod";

/** YAML reads `id: 1` and `check: true` as a number and a boolean, where their author meant text. */
const asText = (value: unknown): unknown =>
  typeof value === "number" || typeof value === "boolean" ? String(value) : value;
const filled = z.string().regex(/\S/, "is empty");

export const text = z.preprocess(asText, filled);

/** A number, also where its author put it in quotes. */
export const numeric = <T extends z.ZodType>(schema: T): z.ZodPreprocess<T> =>
  z.preprocess((value) => (typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value), schema);

export const list = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).default([]);

/** A path from the repository's root, however its author spelt the separators. */
export const cleanPath = (path: string): string => path.replaceAll("\\", "/").replace(/^(\.\/+)+(?=.)|(?<=.)\/+$/g, "");

export const path = z.preprocess(asText, filled.overwrite(cleanPath));
