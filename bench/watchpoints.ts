import { debugging, timeUntil } from './debugging';
import { median, type Score } from './report';

const LENGTH = 100 * 1024;
const RUNS = 3;
const LAUNCH = { kernel: 'sweep', grid: 4, block: 256, params: [`f32[${LENGTH}]`, LENGTH, 40] };
const untouched = (i: number): string => `data[${1024 * i + 7}]`;

const CASES: Record<string, object[]> = {
  'one watchpoint in a hot buffer': [{ name: untouched(50) }],
  '100 watchpoints through a hot buffer': Array.from({ length: 100 }, (_, i) => ({ name: untouched(i) })),
  'a watchpoint on a local': [{ name: 'spare' }],
  'a watchpoint on a local of every thread': [{ name: 'spare', mode: 'all' }],
};

function run(targets: object[]): Promise<number> {
  return debugging(LAUNCH, async (editor) => {
    await editor.go('next');
    const breakpoints = [];
    for (const target of targets) {
      const { dataId, description } = await editor.ask('dataBreakpointInfo', target);
      if (!dataId) throw new Error(description);
      // Each thread sets its local once, but never reads it.
      breakpoints.push({ dataId, accessType: 'mode' in target ? 'read' : 'readWrite' });
    }
    await editor.ask('setDataBreakpoints', { breakpoints });
    return timeUntil(editor, 'exit');
  });
}

export async function measureWatchpoints(): Promise<Score[]> {
  const cases = Object.entries(CASES).map(([name, targets]) => ({ name, targets, ratios: [] as number[] }));
  for (let i = 0; i < RUNS; i++) {
    const unwatched = await run([]);
    for (const { targets, ratios } of cases) ratios.push((await run(targets)) / unwatched);
  }
  return cases.map(({ name, ratios }) => {
    return { what: `slowdown by ${name}`, value: 100 * (median(ratios) - 1), unit: '%', bound: 'at most', limit: 30 };
  });
}
