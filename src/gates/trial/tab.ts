import { stripVTControlCharacters } from "node:util";
import type { Page } from "playwright-core";
import { messageOf } from "../../domain/errors.ts";
import { clip, fenced } from "../../domain/wording.ts";

/** No name resolves but this machine's. That also stops what `route` never sees, such as WebSockets and redirects. */
const OFFLINE = [
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

export const DESKTOP = { width: 1280, height: 800 };

/** A page in a browser of its own, and what has gone wrong on it so far. */
export interface Tab {
  page: Page;
  /** Errors that no script caught. */
  errors: Set<string>;
  /** Console errors and failed requests. */
  complaints: Set<string>;
  screenshots: string[];
  shoot(): Promise<void>;
  /** The page as a screen reader has it, which gives the roles and names that selectors need. */
  outline(): Promise<string>;
  close(): Promise<void>;
}

/** Playwright's message without its log of retries. */
export const gist = (error: unknown): string =>
  clip(stripVTControlCharacters(messageOf(error)).split("\nCall log:")[0]?.trim() ?? "", 800);

/** Screenshots are named `prefix-1.png` and so on. */
export async function openTab(executablePath: string, prefix: string, mayLoad: (url: URL) => boolean): Promise<Tab> {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath, args: OFFLINE });
  const context = await browser.newContext({
    viewport: DESKTOP,
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await context.route(
    (url) => !mayLoad(url),
    (route) => route.abort("internetdisconnected"),
  );
  const errors = new Set<string>();
  const complaints = new Set<string>();
  context.on("weberror", (event) => errors.add(`Uncaught error: ${clip(event.error().message, 300)}`));
  context.on("console", (message) => {
    if (message.type() === "error" && !message.location().url.endsWith("/favicon.ico"))
      complaints.add(`Console error: ${clip(message.text(), 300)}`);
  });
  context.on("requestfailed", (request) => {
    const cause = request.failure()?.errorText;
    // A download, or a request that a later navigation cut short.
    if (cause !== "net::ERR_ABORTED") complaints.add(`Failed request: ${clip(request.url(), 300)} (${cause})`);
  });
  context.on("dialog", (dialog) => dialog.accept(dialog.defaultValue() || "Sample").catch(() => {}));
  const page = await context.newPage();
  page.setDefaultNavigationTimeout(60_000);
  const screenshots: string[] = [];
  return {
    page,
    errors,
    complaints,
    screenshots,
    async shoot() {
      const path = `${prefix}-${screenshots.length + 1}.png`;
      // A page that hangs has no picture, and what was seen of it still counts.
      if (await page.screenshot({ path, fullPage: true, timeout: 15_000 }).catch(() => false)) screenshots.push(path);
    },
    async outline() {
      const outline = await page.locator("body").ariaSnapshot({ timeout: 5000 }).catch(gist);
      return outline ? `The page held:\n${fenced(clip(outline, 3000))}` : "The page was blank.";
    },
    close: () => browser.close(),
  };
}
