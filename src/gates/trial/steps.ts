import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { type Action, describeStep, isLoopback, type Sighting, type Step } from "../../domain/qa.ts";
import { bullets, clip, paragraphs } from "../../domain/wording.ts";
import { type App, Stuck } from "./app.ts";
import { gist, openTab, type Tab } from "./tab.ts";

/** How long a page has to show an element, or to meet an expectation. */
const WAIT_MS = 5000;
const ACT = { timeout: 2 * WAIT_MS };

interface Scene {
  page: Page;
  app: App;
  /** The visible elements that the step names, or the whole page. */
  target: Locator;
  value: string;
}

const isAllowed = (app: App, url: URL): boolean => isLoopback(url) || url.href.startsWith(app.url);

async function open({ page, app, value }: Scene): Promise<void> {
  const path = value.replace(/^\$\{?URL\}?/, "");
  const url = new URL(
    app.url.startsWith("file:") ? path.replace(/^\/(?=.)/, "").replace(/^\/$/, "index.html") : path,
    app.url,
  );
  if (url.host !== new URL(app.url).host || !isAllowed(app, url)) throw new Stuck("That is not a path of the app.");
  await page.goto(url.href);
}

/** Waits for the one element that a step means. */
async function one(target: Locator): Promise<Locator> {
  await target
    .first()
    .waitFor({ timeout: WAIT_MS })
    .catch((error) => {
      throw error.name === "TimeoutError" ? new Stuck("No visible element matches.") : error;
    });
  return target;
}

/** Nothing if `holds` comes true in time, and else what was there instead. */
async function until<T>(look: () => Promise<T>, holds: (seen: T) => boolean): Promise<string | undefined> {
  for (const deadline = Date.now() + WAIT_MS; ; await sleep(100)) {
    const isLast = Date.now() > deadline;
    // A look can fall between two pages.
    const seen = await look().catch((error) => (isLast ? Promise.reject(error) : undefined));
    if (seen !== undefined && holds(seen)) return undefined;
    if (isLast) return `Found ${clip(JSON.stringify(seen), 500)}.`;
  }
}

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

/** A style sheet may show text in capitals, and "1 item" is not shown by "21 items". */
export function shows(text: string, expected: string): boolean {
  const literal = squeezed(expected).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(literal.replace(/^\d/, "(?<!\\d)$&").replace(/\d$/, "$&(?!\\d)"), "i").test(text);
}

/** An expectation that is not met gives what was found. */
const STEPS: Record<Action, (scene: Scene) => Promise<unknown>> = {
  open,
  reload: ({ page }) => page.reload(),
  resize: ({ page, value }) => {
    const [width = 0, height = 0] = value.split("x").map(Number);
    return page.setViewportSize({ width, height });
  },
  click: async ({ target }) => (await one(target)).click(ACT),
  hover: async ({ target }) => (await one(target)).hover(ACT),
  fill: async ({ target, value }) => (await one(target)).fill(value, ACT),
  select: async ({ target, value }) => (await one(target)).selectOption(value, ACT),
  press: async ({ target, value }) => (await one(target)).press(value, ACT),
  "expect-text": async ({ target, value }) => {
    await one(target);
    const texts = async (): Promise<string> => squeezed((await target.allInnerTexts()).join(" "));
    return until(texts, (text) => shows(text, value));
  },
  "expect-value": async ({ target, value }) => {
    await one(target);
    return until(
      () => target.inputValue(ACT),
      (held) => held === value,
    );
  },
  "expect-count": async ({ target, value }) => {
    if (Number(value)) await one(target);
    return until(
      () => target.count(),
      (found) => found === Number(value),
    );
  },
  "expect-visible": ({ target }) => one(target),
  "expect-hidden": ({ target }) =>
    until(
      () => target.allInnerTexts(),
      (found) => !found.length,
    ),
  "expect-url": ({ page, value }) =>
    until(
      async () => page.url(),
      (url) => url.includes(value),
    ),
};

async function follow({ page, errors, shoot }: Tab, app: App, steps: Step[]): Promise<Omit<Sighting, "screenshots">> {
  for (const [i, step] of steps.entries()) {
    const target = step.target ? page.locator(step.target).filter({ visible: true }) : page.locator("html");
    const place = `Step ${i + 1}, ${describeStep(step)}`;
    try {
      const unmet = await STEPS[step.action]({ page, app, target, value: step.value ?? "" });
      if (typeof unmet === "string") return { status: "fail", seen: `${place}, was not met. ${unmet}` };
    } catch (error) {
      return { status: errors.size ? "fail" : "stuck", seen: `${place}, could not be done. ${gist(error)}` };
    }
    if (!i && steps.some(({ action }, k) => k && !action.startsWith("expect-"))) await shoot();
  }
  return errors.size
    ? { status: "fail", seen: "The page threw an error." }
    : { status: "pass", seen: `Every step held: ${steps.map(describeStep).join("; ")}.` };
}

/** Takes a picture of the page as it opens, and another where the steps end. */
export async function tryPage(steps: Step[], app: App, browser: string, prefix: string): Promise<Sighting> {
  const tab = await openTab(browser, prefix, (url) => isAllowed(app, url));
  try {
    const { status, seen } = await follow(tab, app, steps);
    await tab.shoot();
    const problems = bullets([...tab.errors, ...tab.complaints].slice(0, 10));
    return { status, seen: paragraphs(seen, problems), context: await tab.outline(), screenshots: tab.screenshots };
  } finally {
    await tab.close();
  }
}
