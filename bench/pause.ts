import { DebugClient } from '@vscode/debugadapter-testsupport';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WARPSTEP } from './processes';
import { figure, median, type Score } from './report';

const PAUSES = 20;
const BUILD_TIMEOUT_MS = 120_000;

async function launch(client: DebugClient): Promise<void> {
  const launching = new Promise((resolve) =>
    client.on('output', ({ body }) => body.category === 'stdout' && resolve(body)),
  );
  await Promise.all([
    client.configurationSequence(),
    client.launch({ program: join(__dirname, 'programs/endless.cu') }),
  ]);
  await launching;
}

/** Milliseconds from the request to the `stopped` event. */
async function pauseOnce(client: DebugClient): Promise<number> {
  const { threads } = (await client.threadsRequest()).body;
  const start = performance.now();
  const [stopped] = await Promise.all([
    client.waitForEvent('stopped'),
    client.pauseRequest({ threadId: threads.at(-1)!.id }),
  ]);
  const latency = performance.now() - start;
  const { threadId } = stopped.body;
  assert.match((await client.stackTraceRequest({ threadId })).body.stackFrames[0].name, /spin/);
  await client.continueRequest({ threadId });
  return latency;
}

export async function measurePause(): Promise<Score[]> {
  // The client starts `runtime executable`, with no further arguments, so the built program serves as the runtime.
  const client = new DebugClient(WARPSTEP, 'dap', 'warpstep');
  client.defaultTimeout = BUILD_TIMEOUT_MS;
  await client.start();
  try {
    await launch(client);
    const latencies: number[] = [];
    for (let pause = 0; pause < PAUSES; pause++) {
      // Uneven waits, so that requests land in all parts of a slice of work.
      await sleep(100 + 3.7 * pause);
      latencies.push(await pauseOnce(client));
    }
    const what = `pause in an endless kernel, worst of ${PAUSES} (median ${figure(median(latencies))} ms)`;
    return [{ what, value: Math.max(...latencies), unit: ' ms', bound: 'at most', limit: 50 }];
  } finally {
    await client.stop();
  }
}
