/** The entries of a timesheet, each with its line number. Blank lines and `#` comments are left out. */
export function readEntries(text) {
  return text.split("\n").flatMap((row, index) => {
    const [day, project, duration] = row.replace(/#.*/, "").trim().split(/\s+/);
    return day ? [{ line: index + 1, day, project, duration }] : [];
  });
}
