import { clip } from "../domain/wording.ts";

/** Characters of a long text that one reply holds. Claude Code takes 25,000 tokens, and the SDK hangs up at 10 MB. */
export const PAGE = 20_000;

/** A text that any client takes. Half of a surrogate pair, which a cut can leave, is not JSON to a strict parser. */
export const fitted = (text: string): string => clip(text, PAGE * 1.5).replace(/\p{Surrogate}/gu, "\uFFFD");
