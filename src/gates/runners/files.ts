import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";

const FOREIGN = /^(\..*|node_modules|vendor|target|venv|testdata|__pycache__)$/;

/** The files under `folder` whose names match, leaving out dependencies and build output unless `everywhere`. */
export function findFiles(folder: string, name: RegExp, everywhere = false): string[] {
  const found: string[] = [];
  const visit = (path: string): void => {
    for (const entry of entriesOf(path)) {
      if (entry.isFile() && name.test(entry.name)) found.push(join(path, entry.name));
      if (entry.isDirectory() && (everywhere || !FOREIGN.test(entry.name))) visit(join(path, entry.name));
    }
  };
  visit(folder);
  return found.sort();
}

/** What `folder` holds: nothing if it is missing or unreadable. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
