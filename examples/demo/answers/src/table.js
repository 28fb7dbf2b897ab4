/** Pairs as lines, with the labels aligned left and the values right. */
export function formatTable(rows) {
  const width = (column) => Math.max(...rows.map((row) => row[column].length));
  return rows.map(([label, value]) => `${label.padEnd(width(0))}  ${value.padStart(width(1))}`).join("\n");
}
