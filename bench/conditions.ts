import { DEBUGGED, debugging, timeUntil } from './debugging';
import type { Score } from './report';

const [BLOCKS, THREADS] = [900, 256];
const HEAVY =
  'blockIdx.x == 900 || ((key ^ key >> 29) * 0xbf58476d1ce4e5b9 + sum) % 1000003 == 1000004 + round || ' +
  'sqrtf(values[cells[i].next] * cells[i].weight + values[i]) < -1';

/** Millions of lane tests a second, counting the kernel's own time. The condition first holds in the last block. */
function rate(condition: string, rounds: number): Promise<number> {
  const params = [`u32[${2 * THREADS}]`, `f32[${THREADS}]=iota`, rounds];
  return debugging({ kernel: 'arrive', grid: BLOCKS + 1, block: THREADS, params }, async (editor) => {
    await editor.breakAt(DEBUGGED, { arrive: { condition } });
    return (BLOCKS * THREADS * rounds) / (await timeUntil(editor, 'breakpoint')) / 1000;
  });
}

export async function measureConditions(): Promise<Score[]> {
  const common = { unit: ' M/s', bound: 'at least' } as const;
  const plain = await rate('blockIdx.x == 900 && threadIdx.x == 5', 1000);
  return [
    { ...common, what: 'lane tests of a false condition on indices', value: plain, limit: 100 },
    { ...common, what: 'lane tests of a heavy false condition', value: await rate(HEAVY, 50), limit: 5 },
  ];
}
