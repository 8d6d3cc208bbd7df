import assert from 'node:assert/strict';
import { each, rig } from '../machine/rig';
import { entry } from '../support/kernel';
import { Random } from '../support/random';

const THREADS = 64;
/** Some accesses cross the end of a page of the shadow. */
const BYTES = 8192;

/** Threads below `count` access the element `first + ((thread / share) ^ flip)`. */
interface Sweep {
  write: boolean;
  bytes: number;
  first: number;
  share: number;
  flip: number;
  count: number;
}
type Step = Sweep | 'barrier';

function randomSteps(random: Random): Step[] {
  const bytes = random.pick([4, 4, 8, 16]);
  const start = random.pick([0, 3584]) / bytes;
  return each(2 + random.below(4), () => 0).map(() => {
    if (random.below(4) === 0) return 'barrier';
    const write = random.below(2) === 0;
    return {
      write,
      bytes,
      first: start + random.pick([0, 0, 0, 0, 1, 4, 63, 64]),
      share: write ? 1 : random.pick([1, 1, 1, 4]),
      flip: random.pick([0, 0, 0, 0, 0, 1, 32]),
      count: random.pick([THREADS, THREADS, 32, 6]),
    };
  });
}

function hasRace(steps: Step[]): boolean {
  let touched: { element: number; thread: number; write: boolean }[] = [];
  for (const step of steps) {
    if (step === 'barrier') touched = [];
    else {
      for (let thread = 0; thread < step.count; thread++) {
        const element = step.first + (Math.floor(thread / step.share) ^ step.flip);
        if (
          touched.some((other) => other.element === element && other.thread !== thread && (other.write || step.write))
        )
          return true;
        touched.push({ element, thread, write: step.write });
      }
    }
  }
  return false;
}

function toPtx(steps: Step[], space: string): string {
  const lines = steps.map((step, i) => {
    if (step === 'barrier') return 'bar.sync 0;';
    const type = `${space}.${{ 4: 'u32', 8: 'v2.u32', 16: 'v4.u32' }[step.bytes]}`;
    const words = step.bytes === 4 ? '%r4' : `{${each(step.bytes / 4, (word) => 4 + word).map((n) => `%r${n}`)}}`;
    return `div.u32 %r1, %id, ${step.share}; xor.b32 %r1, %r1, ${step.flip}; add.u32 %r1, %r1, ${step.first};
      mad.wide.u32 %rd2, %r1, ${step.bytes}, %rd1; setp.lt.u32 %p1, %id, ${step.count};
      ${each(4, (word) => 4 + word)
        .map((n) => `add.u32 %r${n}, %id, ${1000 * (i + 1)};`)
        .join(' ')}
      @%p1 ${step.write ? `st.${type} [%rd2], ${words}` : `ld.${type} ${words}, [%rd2]`};`;
  });
  const base =
    space === 'shared' ? `.shared .align 16 .b8 cells[${BYTES}]; mov.u64 %rd1, cells;` : 'mov.u64 %rd1, %out;';
  return entry(['out'], `${base}\n${lines.join('\n')}`);
}

describe('races between whole warps', () => {
  for (const space of ['global', 'shared']) {
    it(`are found in ${space} memory just where two threads meet with no barrier between`, () => {
      const verdicts = each(120, (seed) => {
        const steps = randomSteps(new Random(`sweeps ${seed}`));
        const { next } = rig(toPtx(steps, space), { block: THREADS, words: BYTES / 4, inspectable: false });
        const outcome = next();
        const found = outcome.kind === 'violation' ? outcome.violation.kind : outcome.kind;
        assert.equal(found, hasRace(steps) ? 'data-race' : 'finished', JSON.stringify(steps));
        return Number(found === 'data-race');
      });
      const racy = verdicts.filter(Boolean).length;
      assert.ok(racy > 20 && racy < 100, `${racy} of them race`);
    });
  }
});
