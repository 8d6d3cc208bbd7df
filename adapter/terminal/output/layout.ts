/** Rows under their headings, with each column as wide as its widest cell. */
export function columns(rows: readonly (readonly (string | number)[])[]): string[] {
  const widths = rows[0].map((_, i) => rows.reduce((most, row) => Math.max(most, `${row[i] ?? ''}`.length), 0));
  return rows.map((row) =>
    row
      .map((cell, i) => `${cell}`.padEnd(widths[i]))
      .join('  ')
      .trimEnd(),
  );
}

/** Cuts a list wherever an item does not go on from the one before. */
export function runsOf<T>(items: readonly T[], continues: (previous: T, item: T) => boolean): T[][] {
  const runs: T[][] = [];
  items.forEach((item, i) =>
    i > 0 && continues(items[i - 1], item) ? runs[runs.length - 1].push(item) : runs.push([item]),
  );
  return runs;
}

/** A control character in a source or a name must not act on the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\t\n])[\p{Cc}\uFEFF]/gu, '');
}
