import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

const NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "microsoft-edge",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The path of the browser that the settings name, else of the first Chromium that is installed. */
export const findBrowser = (named?: string): string | undefined =>
  (named ? [named] : NAMES)
    .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder, name)))
    .find((path) => existsSync(path));

export const NO_BROWSER =
  "No browser was found. Install Chromium or Chrome (Debian: sudo apt-get install chromium), or give its path as `browser` in your settings.";
