import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** All that is under a folder, by path: each entry's mode, with a file's bytes or a link's target. */
export const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((name) => {
      const path = join(folder, name);
      const found = lstatSync(path);
      return [
        name,
        [found.mode, found.isFile() ? readFileSync(path, "latin1") : found.isSymbolicLink() && readlinkSync(path)],
      ];
    }),
  );
