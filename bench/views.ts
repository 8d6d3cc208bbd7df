import assert from 'node:assert/strict';
import type { Editor } from '../test/support/dap';
import { DEBUGGED, debugging } from './debugging';
import type { Score } from './report';
import { LAUNCH, resume, score } from './stops';

const ELEMENTS = 2 ** 24;

async function measureLanes(editor: Editor): Promise<Score[]> {
  await editor.breakAt(DEBUGGED, ['walk']);
  await resume(editor, 'continue');
  await editor.breakAt(DEBUGGED, []);
  const refresh = await score('a step and the Lanes view of 1,024 threads', 100, async () => {
    await resume(editor, 'next');
    assert.equal((await editor.ask('warpstep/blockMap')).map.warps.length, 32);
    const { rows } = await editor.ask('warpstep/lanes', { expressions: ['tile[t]'], threads: { first: 0, count: 50 } });
    assert.equal(rows.length, 50);
  });
  return [refresh];
}

async function measureBuffer(editor: Editor): Promise<Score[]> {
  let heatVersion: number | undefined;
  const look = async (first: number): Promise<number | undefined> => {
    const window = { rows: { first, count: 40 }, columns: { first: 0, count: 20 } };
    const { heat } = await editor.ask('warpstep/buffer', { id: 1, expression: 'data', ...window, heatVersion });
    heatVersion = heat?.version ?? heatVersion;
    return heat?.tallies.changed.count;
  };
  await editor.breakAt(DEBUGGED, { scatter: { condition: 'threadIdx.x == 0' } });
  await resume(editor, 'continue');
  const start = performance.now();
  await look(0);
  const opening = performance.now() - start;
  let row = 0;
  return [
    { what: 'opening a buffer of 16 million floats', value: opening, unit: ' ms', bound: 'at most', limit: 1000 },
    await score('scrolling it to another page', 33, async () => assert.equal(await look((row += 61)), undefined)),
    await score('a stop and its heat map, after 1,024 writes', 100, async () => {
      await resume(editor, 'continue');
      assert.equal(await look(0), 1024);
    }),
  ];
}

/** From the request to the last answer that a view needs. Drawing is not counted. */
export async function measureViews(): Promise<Score[]> {
  const scatter = { kernel: 'scatter', grid: 1, block: 1024, params: [`f32[${ELEMENTS}]=0.1`, 80] };
  return [...(await debugging(LAUNCH, measureLanes)), ...(await debugging(scatter, measureBuffer))];
}
