import { useEffect, useState } from "preact/hooks";

export type Tab = "" | "changes" | "proof" | "tasks" | "time";

/** `#/<run>/<tab>/<item>`, so that the back button, a reload and a bookmark all work, in a report too. */
export const href = (run = "", tab: Tab = "", item = ""): string =>
  `#/${[run, tab, item].filter(Boolean).map(encodeURIComponent).join("/")}`;

function parts(hash: string): string[] {
  try {
    return hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const moved = (): void => {
      scrollTo(0, 0);
      setHash(location.hash);
    };
    addEventListener("hashchange", moved);
    setHash(location.hash);
    return () => removeEventListener("hashchange", moved);
  }, []);
  return parts(hash);
}
