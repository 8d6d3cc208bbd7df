import { sourceLines } from '../../host/index';
import { counted } from '../findings';
import { excess, grouped, utilisation, type KernelProfile, type LineCounts, type Profile } from './counts';

const COLUMNS = ['Line', 'Lanes', 'Access', 'Requests', 'Sectors', 'Fewest', 'Conflicts', 'Waste', 'Source'] as const;
const ALIGNED_LEFT: readonly Column[] = ['Line', 'Access', 'Waste', 'Source'];
const SOURCE_WIDTH = 56;
const DEBUG_NOTE = 'These counts are of a debug build. An optimised one (--optimize) merges and removes accesses.';

type Column = (typeof COLUMNS)[number];
type Row = Partial<Record<Column, string>>;
type Shorten = (path: string) => string;

function excerpt({ file, line }: LineCounts): string {
  const written = file && line ? (sourceLines(file)[line - 1] ?? '') : '';
  // A control character in a source must not act on the terminal.
  const letters = [...written.replace(/[\s\p{Cc}]+/gu, ' ').trim()];
  return letters.length > SOURCE_WIDTH ? `${letters.slice(0, SOURCE_WIDTH - 1).join('')}…` : letters.join('');
}

function rowsOf(counts: LineCounts, shorten: Shorten): Row[] {
  const [first, ...rest]: Row[] = [
    ...Object.entries(counts.global).map(([kind, access]) => ({
      Access: `global ${kind}`,
      Requests: grouped(access.requests),
      Sectors: grouped(access.sectors),
      Fewest: grouped(access.fewest),
      Waste: excess(access),
    })),
    ...Object.entries(counts.shared).map(([kind, { requests, conflicts, worst }]) => ({
      Access: `shared ${kind}`,
      Requests: grouped(requests),
      Conflicts: grouped(conflicts),
      Waste: worst > 1 ? `${worst}-way` : '',
    })),
  ];
  if (!first && utilisation(counts) === 100) return [];
  const Line = counts.file ? `${shorten(counts.file)}:${counts.line}` : '(other code)';
  return [{ ...first, Line, Lanes: `${utilisation(counts)}%`, Source: excerpt(counts) }, ...rest];
}

function layOut(rows: readonly Row[]): string[] {
  const all = [Object.fromEntries(COLUMNS.map((name) => [name, name])) as Row, ...rows];
  const widths = COLUMNS.map((name) => all.reduce((most, row) => Math.max(most, row[name]?.length ?? 0), 0));
  const cell = (row: Row, name: Column, i: number): string =>
    (row[name] ?? '')[ALIGNED_LEFT.includes(name) ? 'padEnd' : 'padStart'](widths[i]);
  return all.map((row) => `  ${COLUMNS.map((name, i) => cell(row, name, i)).join('  ')}`.trimEnd());
}

function kernelTable({ name, launches, lines }: KernelProfile, shorten: Shorten): string[] {
  const sum = (key: 'instructions' | 'lanes'): number => lines.reduce((total, line) => total + line[key], 0);
  const [instructions, lanes] = [sum('instructions'), sum('lanes')];
  const heading = [
    launches === 1 ? '1 launch' : `${grouped(launches)} launches`,
    counted(instructions, 'warp instruction'),
    ...(instructions > 0 ? [`${utilisation({ instructions, lanes })}% of lanes active`] : []),
  ];
  const rows = lines.flatMap((line) => rowsOf(line, shorten));
  return ['', `${name}: ${heading.join(', ')}`, ...(rows.length > 0 ? layOut(rows) : [])];
}

/** A table for each kernel, of the lines that reach global or shared memory or leave lanes idle. */
export function profileTable({ kernels }: Profile, shorten: Shorten): string[] {
  const note = kernels.some(({ debugBuild }) => debugBuild) ? ['', DEBUG_NOTE] : [];
  return [...kernels.flatMap((kernel) => kernelTable(kernel, shorten)), ...note];
}
