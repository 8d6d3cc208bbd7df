import assert from 'node:assert/strict';
import type { Editor } from '../test/support/dap';
import { DEBUGGED, debugging } from './debugging';
import { figure, median, type Score } from './report';

const TIMES = 60;
export const LAUNCH = { kernel: 'walk', grid: 1, block: 1024, params: ['f32[1024]=iota', 1000] };

export async function resume(editor: Editor, command: string): Promise<void> {
  await editor.ask(command, { threadId: editor.lastStop.threadId });
  editor.lastStop = (await editor.nextEvent('stopped')).body;
}

/** What an editor asks for at each stop. */
async function stopAndLook(editor: Editor): Promise<void> {
  await resume(editor, 'continue');
  assert.equal((await editor.threadNames()).length, 33);
  assert.ok('sum' in (await editor.view('Locals')));
}

export async function score(name: string, limit: number, action: () => Promise<void>): Promise<Score> {
  const times = [];
  while (times.length < TIMES) {
    const start = performance.now();
    await action();
    times.push(performance.now() - start);
  }
  const what = `${name}, median of ${TIMES} (worst ${figure(Math.max(...times))} ms)`;
  return { what, value: median(times), unit: ' ms', bound: 'at most', limit };
}

export function measureStops(): Promise<Score[]> {
  return debugging(LAUNCH, async (editor) => {
    await editor.breakAt(DEBUGGED, ['walk']);
    const stop = await score('a stop with its stack and locals', 20, () => stopAndLook(editor));
    await editor.breakAt(DEBUGGED, []);
    return [stop, await score('a step among 1,024 threads', 10, () => resume(editor, 'next'))];
  });
}
