import { excess, grouped, utilisation, type LineCounts } from '../../adapter/engine/profile/counts';

/** Above this percentage, a line's idle lanes are not worth a remark. */
const FEW_LANES = 90;

export interface Remark {
  readonly text: string;
  /** It touches more sectors than it needs, or has bank conflicts. */
  readonly wasteful: boolean;
}

const total = <Item>(items: readonly Item[], count: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + count(item), 0);

/** A few words for the end of a line, from its counts in every kernel. Only what is wasteful is named in full. */
export function remarkOn(lines: readonly LineCounts[]): Remark {
  const faults = (['load', 'store', 'atomic'] as const).flatMap((kind) => {
    const global = lines.flatMap((line) => line.global[kind] ?? []);
    const factor = excess({ sectors: total(global, (c) => c.sectors), fewest: total(global, (c) => c.fewest) });
    const ways = Math.max(...lines.map((line) => line.shared[kind]?.worst ?? 1));
    return [factor && `${kind}: ${factor} sectors`, ways > 1 && `${kind}: ${ways}-way bank conflict`].filter(Boolean);
  });
  const reaches = (space: 'global' | 'shared'): boolean => lines.some((line) => Object.keys(line[space]).length > 0);
  const clean = faults.length > 0 ? [] : [reaches('global') && 'coalesced', reaches('shared') && 'no conflicts'];
  const active = utilisation({
    lanes: total(lines, (l) => l.lanes),
    instructions: total(lines, (l) => l.instructions),
  });
  const text = [...faults, ...clean, active < FEW_LANES && `${active}% of lanes`].filter(Boolean).join(' · ');
  return { text, wasteful: faults.length > 0 };
}

/** A line's counts in one kernel, in Markdown. */
export function detailsOf(line: LineCounts): string {
  const rows = [
    ...Object.entries(line.global).map(([kind, { requests, sectors, fewest }]) => [
      `Global ${kind}`,
      grouped(requests),
      `${grouped(sectors)} sectors, ${sectors > fewest ? `where ${grouped(fewest)} would do` : 'the fewest possible'}`,
    ]),
    ...Object.entries(line.shared).map(([kind, { requests, conflicts, worst }]) => [
      `Shared ${kind}`,
      grouped(requests),
      conflicts > 0 ? `${grouped(conflicts)} bank conflicts, at worst ${worst}-way` : 'No bank conflicts',
    ]),
  ];
  const row = (cells: string[]): string => `| ${cells.join('&emsp; | ')} |\n`;
  const table = rows.length > 0 ? `${row(['Access', 'Requests', 'Cost'])}|:--|--:|:--|\n${rows.map(row).join('')}` : '';
  const lanes = `${utilisation(line)}% of lanes active, over ${grouped(line.instructions)} warp instructions`;
  return `${lanes}\n\n${table}\n`;
}
