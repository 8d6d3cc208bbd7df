import { DEBUGGED, debugging, timeUntil } from './debugging';
import type { Score } from './report';

const [BLOCKS, THREADS] = [900, 256];
const LAST = `blockIdx.x == ${BLOCKS}`;
const READS = 'sqrtf(values[cells[i].next] * cells[i].weight + values[i]) < -1';
const HASH = '((key ^ key >> 29) * 0xbf58476d1ce4e5b9 + sum) % 1000003 == 1000004 + round';
const CONDITIONS = [
  ['indices', `${LAST} && threadIdx.x == 5`, 1000, 100],
  ['reads through pointers', `${LAST} || ${READS}`, 50, 5],
  ['a 64-bit hash', `${LAST} || ${HASH}`, 50, 5],
  ['the reads and the hash', `${LAST} || ${HASH} || ${READS}`, 50, 5],
  ['registers', `${LAST} || %r1 + %r2 == 0xffffffff`, 50, 5],
] as const;

/** Millions of lane tests a second, counting the kernel's own time. The condition first holds in the last block. */
function rate(condition: string, rounds: number): Promise<number> {
  const params = [`u32[${2 * THREADS}]`, `f32[${THREADS}]=iota`, rounds];
  return debugging({ kernel: 'arrive', grid: BLOCKS + 1, block: THREADS, params }, async (editor) => {
    await editor.breakAt(DEBUGGED, { arrive: { condition } });
    return (BLOCKS * THREADS * rounds) / (await timeUntil(editor, 'breakpoint')) / 1000;
  });
}

export async function measureConditions(): Promise<Score[]> {
  const scores: Score[] = [];
  for (const [name, condition, rounds, limit] of CONDITIONS) {
    const what = `lane tests of a false condition: ${name}`;
    scores.push({ what, value: await rate(condition, rounds), unit: ' M/s', bound: 'at least', limit });
  }
  return scores;
}
