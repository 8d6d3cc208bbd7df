import assert from 'node:assert/strict';
import { rig } from '../machine/rig';
import { entry } from '../support/kernel';
import { Random } from '../support/random';

const [BLOCKS, THREADS] = [2, 40];

/** Each step is one thread's access, or a synchronisation that every thread passes. */
type Step =
  | { kind: 'read' | 'write' | 'atomic'; thread: number; offset: number; bytes: number }
  | { kind: 'barrier' }
  | { kind: 'syncwarp'; mask: number };
type Access = Extract<Step, { thread: number }>;

function randomSteps(random: Random): Step[] {
  const threads = [0, 1, 2].map(() => random.pick([0, 1, 17, 32, 39, 40, 41]));
  return Array.from({ length: 3 + random.below(6) }, (): Step => {
    const choice = random.below(10);
    if (choice < 2) return { kind: 'barrier' };
    if (choice < 4) return { kind: 'syncwarp', mask: random.pick([-1, 0b11, 0x20002, 0x20001]) };
    const kind = random.pick(['read', 'read', 'write', 'write', 'atomic'] as const);
    const bytes = kind === 'atomic' ? 4 : random.pick([1, 2, 4, 4, 8]);
    return { kind, thread: random.pick(threads), offset: bytes * random.below(8 / bytes), bytes };
  });
}

/** The pairs of steps that race, from the set of accesses that each thread knows of. */
function racingPairs(steps: Step[], space: string): string[] {
  const known = Array.from({ length: BLOCKS * THREADS }, () => new Set<number>());
  const meet = (threads: number[]) => {
    const all = threads.flatMap((thread) => [...known[thread]]);
    for (const thread of threads) known[thread] = new Set(all);
  };
  const teams = (teamOf: (thread: number) => unknown) => {
    const threads = [...known.keys()];
    for (const team of new Set(threads.map(teamOf)))
      if (team) meet(threads.filter((thread) => teamOf(thread) === team));
  };
  const blockOf = (thread: number) => 1 + Math.floor(thread / THREADS);
  return steps.flatMap((step, i) => {
    if (step.kind === 'barrier') return (teams(blockOf), []);
    if (step.kind === 'syncwarp') {
      teams((thread) => (step.mask >>> (thread % THREADS)) & 1 && `${blockOf(thread)} ${(thread % THREADS) >> 5}`);
      return [];
    }
    known[step.thread].add(i);
    const races = (other: Step, j: number): other is Access =>
      'thread' in other &&
      !known[step.thread].has(j) &&
      (other.kind !== step.kind || step.kind === 'write') &&
      other.offset < step.offset + step.bytes &&
      step.offset < other.offset + other.bytes &&
      (space === 'global' || blockOf(other.thread) === blockOf(step.thread));
    return steps.slice(0, i).flatMap((other, j) => (races(other, j) ? [`${j} ${i}`] : []));
  });
}

function toPtx(steps: Step[], space: string): string {
  const lines = steps.map((step, i) => {
    if (step.kind === 'barrier') return 'bar.sync 0;';
    if (step.kind === 'syncwarp')
      return `and.b32 %r3, %lanemask_eq, ${step.mask}; setp.ne.u32 %p1, %r3, 0; @%p1 bar.warp.sync ${step.mask};`;
    const [at, type] = [`[%rd1+${step.offset}]`, `${space}.u${8 * step.bytes}`];
    const access = {
      read: `ld.${type} %rd2, ${at}`,
      write: `st.${type} ${at}, %rd3`,
      atomic: `red.add.${type} ${at}, 0x40404040`,
    }[step.kind];
    return `mov.u64 %rd3, ${0x0101010101010101n * BigInt(i + 1)}; setp.eq.u32 %p1, %id, ${step.thread}; @%p1 ${access};`;
  });
  return entry(
    ['out'],
    `.shared .align 8 .b8 cells[8]; mov.u64 %rd1, ${space === 'shared' ? 'cells' : '%out'};\n${lines.join('\n')}`,
  );
}

describe('the race check', () => {
  for (const space of ['shared', 'global']) {
    it(`agrees with a plain happens-before on random programs in ${space} memory`, () => {
      const random = new Random(`races ${space}`);
      let [racy, caught] = [0, 0];
      for (let round = 0; round < 150; round++) {
        const steps = randomSteps(random);
        const expected = racingPairs(steps, space);
        const seed = round % 3 ? round : undefined;
        const { device, launch, next } = rig(toPtx(steps, space), {
          grid: BLOCKS,
          block: THREADS,
          inspectable: round % 2 === 0,
          seed,
        });
        while (next().kind !== 'finished');
        const first =
          Math.min(
            ...launch.kernel.ptx.body.instructions.filter(({ opcode }) => opcode === 'mov.u64').map(({ line }) => line),
          ) + 1;
        const found = launch.violations
          .filter(({ kind }) => kind === 'data-race')
          .map(({ stack, related }) =>
            [stack[0], related[0].stack[0]]
              .map((pc) => device.locate(pc).instruction.line - first)
              .sort()
              .join(' '),
          );
        for (const pair of found) assert.ok(expected.includes(pair), `${pair} is no race in ${JSON.stringify(steps)}`);
        if (expected.length === 1) assert.deepEqual(found, expected, JSON.stringify(steps));
        racy += Number(expected.length > 0);
        caught += Number(found.length > 0);
      }
      assert.ok(racy > 20);
      assert.equal(caught, racy);
    });
  }
});
