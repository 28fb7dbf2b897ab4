import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import type { Sighting } from "../../domain/qa.ts";
import { bullets, count } from "../../domain/wording.ts";
import { DESKTOP, gist, openTab } from "./tab.ts";

const MOST_CLICKS = 60;
/** Of controls that differ only in their numbers. A label that counts, or a calendar's days, would use up all the clicks. */
const MOST_ALIKE = 4;
const PHONE = { width: 390, height: 800 };
const SOON = { timeout: 5000 };

const CONTROLS = `:is(button, summary, select, a[href]:not([href^="mailto:"], [href^="tel:"]), [onclick],
  [role=button], [role=tab], [role=menuitem], [role=switch], [role=checkbox],
  input:is([type=button], [type=submit], [type=checkbox], [type=radio])):not(:disabled):visible`;

const FIELDS = ":is(input, textarea):read-write:visible";

/** Something that each kind of field accepts, so that a form gets as far as its handler. */
const SAMPLES: Record<string, string> = {
  text: "Sample",
  textarea: "Sample",
  password: "Sample-password-1",
  email: "sample@example.com",
  url: "https://example.com",
  tel: "5550100",
  number: "2",
  date: "2030-01-15",
  time: "09:30",
  "datetime-local": "2030-01-15T09:30",
};

/** Fills the empty fields, and types again in those that came with a value. */
async function fillFields(page: Page): Promise<void> {
  await page.locator(FIELDS).evaluateAll((fields, samples) => {
    for (const field of fields.filter(({ type }) => samples[type])) {
      field.value ||= samples[field.type];
      for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true }));
    }
  }, SAMPLES);
}

const shapeOf = (name: string): string => name.replace(/\d+/g, "N");

/** Uses one control that has not been used, the one that appeared last, so that a dialog is tried while it is open. */
async function useNext(page: Page, known: string[], used: Set<string>): Promise<string | undefined> {
  await fillFields(page);
  const controls = page.locator(CONTROLS);
  const names = await controls.evaluateAll((all) =>
    all.map((control) => {
      const label = control.ariaLabel || control.textContent || control.name || control.type || "";
      const words = label.trim().replace(/\s+/g, " ").slice(0, 40);
      return `${control.localName}${control.id && `#${control.id}`} "${words}"`;
    }),
  );
  known.unshift(...new Set(names.filter((name) => !known.includes(name))));
  const alike = (one: string): number => [...used].filter((other) => shapeOf(other) === shapeOf(one)).length;
  const name = known.find((one) => names.includes(one) && !used.has(one) && alike(one) < MOST_ALIKE);
  if (!name) return undefined;
  used.add(name);
  await controls.evaluateAll((all, index) => {
    const control = all[index];
    if (control?.localName !== "select") return control?.click?.();
    control.selectedIndex = control.length - 1;
    return control.dispatchEvent(new Event("change", { bubbles: true }));
  }, names.indexOf(name));
  await page.waitForTimeout(50);
  await page.waitForLoadState("load", SOON);
  return name;
}

/** Opens a prototype as its user will, from its file, and uses every control that it can reach. */
export async function sweep(file: string, browser: string, prefix: string): Promise<Sighting> {
  const address = pathToFileURL(file);
  const tab = await openTab(browser, prefix, (url) => url.protocol === "file:" && url.pathname === address.pathname);
  const { page, errors, complaints, screenshots } = tab;
  const problems = new Map<string, string>();
  const notice = (when: string): void => {
    for (const problem of [...errors, ...complaints]) problems.getOrInsert(problem, when);
  };
  const known: string[] = [];
  const used = new Set<string>();
  let fields = 0;
  try {
    await page.goto(address.href);
    await tab.shoot();
    await page.setViewportSize(PHONE);
    await tab.shoot();
    await page.setViewportSize(DESKTOP);
    fields = await page.locator(FIELDS).count();
    notice("On loading");
    // At a dead end it starts from the first screen again, until that leads to nothing new.
    for (let isFresh = true; used.size < MOST_CLICKS;) {
      if (isFresh && !(await page.locator(CONTROLS).count())) await page.waitForTimeout(1000);
      const name = await useNext(page, known, used).catch((error) => {
        // A form that was sent loads the page again, whenever it gets round to that.
        if (!/context was destroyed/.test(gist(error))) throw error;
        return useNext(page, known, used);
      });
      if (name) notice(`After using ${name}`);
      else if (isFresh) break;
      else await page.goto(address.href);
      isFresh = !name;
    }
    if (!used.size && !fields) errors.add("The page has no field, button, link or other control.");
  } catch (error) {
    errors.add(gist(error));
  } finally {
    notice("At the end");
    await tab.close();
  }
  const listed = [...problems].slice(0, 20).map(([problem, when]) => `${when}: ${problem}`);
  const clean = `It loaded in a browser, and filling its fields and using ${count(used.size, "other control")} gave no error or failed request.`;
  return { status: listed.length ? "fail" : "pass", seen: bullets(listed) || clean, screenshots };
}
