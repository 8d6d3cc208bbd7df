import Table from 'cli-table3';

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumFractionDigits: value < 100 ? 1 : 0 });
}

export function printTable(head: string[], rows: string[][]): void {
  const colAligns = head.map((_, column) => (column === 0 ? 'left' : 'right'));
  const table = new Table({ head, colAligns, style: { head: [], border: [], compact: true } });
  table.push(...rows);
  console.log(table.toString());
}

/** A measured figure and the limit that it must stay on one side of. */
export interface Score {
  what: string;
  value: number;
  unit: string;
  bound: 'at least' | 'at most';
  limit: number;
  longTerm?: boolean;
}

export function printScores(scores: Score[]): void {
  const rows = scores.map(({ what, value, unit, bound, limit, longTerm }) => [
    what,
    `${figure(value)}${unit}`,
    `${longTerm ? 'long term: ' : ''}${bound} ${limit}${unit}`,
    (bound === 'at least' ? value >= limit : value <= limit) ? 'met' : 'missed',
  ]);
  printTable(['', 'Measured', 'Target', ''], rows);
}
