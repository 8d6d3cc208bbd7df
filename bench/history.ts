import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseAttributes, Session } from '../adapter/engine/index';
import { Editor, Marked } from '../test/support/dap';
import { timed } from './debugging';
import { figure, median, type Score } from './report';

const RECORDED = new Marked(join(__dirname, 'programs/recorded.cu'));
const RUNS = 3;
const STEPS = 40;
const DEEP_SECONDS = Number(process.env.WARPSTEP_BENCH_DEEP_SECONDS ?? 60);
const BUDGET_MIB = 128;
const PROGRAMS = {
  'a kernel that computes': ['compute', '600'],
  'kernels that write all their memory': ['stream', '10'],
  'small launches': ['launches', '10000'],
};

/** The CPU time of this process and of the host programs that have ended. */
function ticks(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ');
  return fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
}

/** The CPU time of a run on a device like the debugger's. No attribute turns history off, so this goes below them. */
async function cpuTime(args: string[], historyBudget: number): Promise<number> {
  const nothing = (): undefined => undefined;
  const session: Session = new Session(
    { ...parseAttributes({ program: RECORDED.path, args }), historyBudget },
    { stdio: 'capture', output: nothing, diagnostics: nothing, progress: nothing },
    new Proxy(
      {
        copies: { covers: () => false },
        async execute(launch: Parameters<Session['advance']>[0]): Promise<void> {
          while ((await session.advance(launch)).kind !== 'finished');
        },
      },
      { get: (own, key) => Reflect.get(own, key) ?? (key === 'host' ? undefined : nothing) },
    ) as never,
  );
  await session.build();
  const start = ticks();
  assert.equal((await session.run()).status, 0);
  return ticks() - start;
}

export async function measureRecording(): Promise<Score[]> {
  const scores: Score[] = [];
  for (const [name, args] of Object.entries(PROGRAMS)) {
    const ratios = [];
    await cpuTime(args, 1024);
    while (ratios.length < RUNS) ratios.push((await cpuTime(args, 1024)) / (await cpuTime(args, 0)));
    scores.push({
      what: `slowdown by recording ${name}`,
      value: 100 * (median(ratios) - 1),
      unit: '%',
      bound: 'at most',
      limit: 25,
    });
  }
  return scores;
}

async function debugged<T>(attributes: object, work: (editor: Editor) => Promise<T>): Promise<T> {
  const editor = new Editor();
  try {
    await editor.load(RECORDED, attributes);
    await editor.breakAt(RECORDED, ['last']);
    await editor.ask('configurationDone');
    return await work(editor);
  } finally {
    await editor.close();
  }
}

export function measureStepBack(): Promise<Score[]> {
  return debugged({ args: ['compute', '1000000000'] }, async (editor) => {
    await setTimeout(1000 * DEEP_SECONDS);
    await editor.go('pause');
    const times: number[] = [];
    while (times.length < STEPS) times.push(await timed(editor, () => editor.go('stepBack')));
    assert.equal(editor.lastStop.reason, 'step');
    const what = `a step back ${DEEP_SECONDS} s into a kernel, worst of ${STEPS} (first ${figure(times[0])} ms, median ${figure(median(times))} ms)`;
    return [{ what, value: Math.max(...times), unit: ' ms', bound: 'at most', limit: 100 }];
  });
}

export function measureLastWrite(): Promise<Score[]> {
  return debugged({ args: ['stream', '2'] }, async (editor) => {
    await editor.nextStop();
    const value = await timed(editor, () => editor.go('warpstep/lastWrite', { name: 'first[123456]' }));
    assert.equal(await editor.print('i'), '123456');
    return [
      { what: 'the one writer of a million, two launches back', value, unit: ' ms', bound: 'at most', limit: 1000 },
    ];
  });
}

/** What the adapter holds at the end of so many launches, in MiB. */
function residentAfter(launches: number, historyBudget: number): Promise<number> {
  return debugged({ args: ['launches', `${launches}`], historyBudget }, async (editor) => {
    await editor.nextStop();
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${editor.adapter.pid}/status`, 'utf8'))![1]) / 1024;
  });
}

export async function measureHistoryMemory(): Promise<Score[]> {
  const base = await residentAfter(100_000, 1);
  const scores: Score[] = [];
  for (const limit of [BUDGET_MIB, 1024]) {
    const value = (await residentAfter(100_000, limit)) - base;
    scores.push({
      what: `history of 100,000 launches, given ${limit} MiB`,
      value,
      unit: ' MiB',
      bound: 'at most',
      limit,
    });
  }
  return scores;
}
