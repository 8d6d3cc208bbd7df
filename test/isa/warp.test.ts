import assert from 'node:assert/strict';
import { entry, runKernel } from '../support/kernel';
import { Random } from '../support/random';

/** A thread's operands, in `%r3`, `%r4` and `%r5`. Its member mask is in `%r6`, and `%p1` holds the low bit of `a`. */
interface Lane {
  lane: number;
  a: number;
  b: number;
  c: number;
  mask: number;
}

/** What `%r7` and `%p2` must hold, where `undefined` is unspecified. Members are in lane order. */
type Reference = (self: Lane, members: Lane[]) => [value: number | undefined, flag?: boolean];

const WARPS = 12;
/** How lanes team up, as each lane's member mask. A lane that is not in its own mask goes round the instruction. */
const TEAMS: Record<string, { block: number; mask(lane: number): number }> = {
  'a full warp': { block: 32, mask: () => -1 },
  'a partial warp': { block: 19, mask: () => 2 ** 19 - 1 },
  'some lanes': { block: 32, mask: () => 0x9c5a_31f6 },
  'two teams': { block: 32, mask: (lane) => (lane < 16 ? 0xffff : 0xffff_0000) },
};

const maskOf = (lanes: Lane[]) => lanes.reduce((mask, { lane }) => mask | (1 << lane), 0);
const isIn = (mask: number, lane: number) => ((mask >>> lane) & 1) === 1;

/** With `twoPaths`, odd and even lanes reach separate copies of the instruction, which must still meet. */
function kernel(statement: string, twoPaths: boolean): string {
  return entry(
    ['in', 'out'],
    `
    mad.wide.u32 %rd0, %id, 16, %in; ld.global.v4.u32 {%r3, %r4, %r5, %r6}, [%rd0];
    and.b32 %r8, %r3, 1; setp.ne.u32 %p1, %r8, 0; mov.u32 %r7, 0; mov.pred %p2, 0;
    mov.u32 %r8, %lanemask_eq; and.b32 %r9, %r8, %r6; setp.eq.u32 %p0, %r9, 0; @%p0 bra DONE;
    ${twoPaths ? `and.b32 %r9, %r8, 0x55555555; setp.eq.u32 %p0, %r9, 0; @%p0 bra ODD; ${statement} bra DONE; ODD:` : ''}
    ${statement}
    DONE: selp.u32 %r8, 1, 0, %p2; mad.wide.u32 %rd0, %id, 8, %out; st.global.v2.u32 [%rd0], {%r7, %r8};`,
  );
}

/** Warps take turns at having distinct, few and equal values, and operands that are the same or differ by lane. */
function makeWarp(index: number, { block, mask }: (typeof TEAMS)[string], random: Random): Lane[] {
  const pool = Array.from({ length: [64, 3, 1][index % 3] }, () => random.word());
  const clamp = () => ((32 - random.pick([2, 8, 16, 32, 32])) << 8) | random.pick([0, 31, 31, random.below(32)]);
  const [b, c] = [random.pick([1, 2, 16, random.below(64)]), clamp()];
  return Array.from({ length: block }, (_, lane) => ({
    lane,
    a: random.pick(pool),
    b: index % 2 ? random.below(64) : b,
    c: index % 4 === 3 ? clamp() : c,
    mask: mask(lane),
  }));
}

function itExchanges(statement: string, reference: Reference): void {
  it(statement, () => {
    const random = new Random(statement);
    // Some lanes read one that is not in their team, and what they get is not compared.
    const commits = statement.includes('shfl') ? 'warp-sync' : undefined;
    for (const [name, team] of Object.entries(TEAMS)) {
      for (const twoPaths of [false, true]) {
        const warps = Array.from({ length: WARPS }, (_, index) => makeWarp(index, team, random));
        const input = Uint32Array.from(warps.flat().flatMap(({ a, b, c, mask }) => [a, b, c, mask]));
        const buffers = [input, new Uint32Array(input.length / 2)];
        const out = new Uint32Array(
          runKernel({ ptx: kernel(statement, twoPaths), buffers, grid: WARPS, block: team.block, commits })[1],
        );
        warps.flat().forEach((self, thread) => {
          const members = warps[Math.floor(thread / team.block)].filter(({ lane }) => isIn(self.mask, lane));
          const [value = out[2 * thread], flag = false] = isIn(self.mask, self.lane) ? reference(self, members) : [0];
          const [actual, expected] = [
            [out[2 * thread], out[2 * thread + 1]],
            [value >>> 0, Number(flag)],
          ];
          assert.deepEqual(
            actual,
            expected,
            `${name}${twoPaths ? ' on two paths' : ''}: ${JSON.stringify({ ...self, actual, expected })}`,
          );
        });
      }
    }
  });
}

describe('shfl.sync', () => {
  for (const mode of ['up', 'down', 'bfly', 'idx'] as const) {
    const shuffle: Reference = ({ lane, b, c }, members) => {
      const [offset, segment] = [b & 31, (c >> 8) & 31];
      const limit = (lane & segment) | (c & 31 & ~segment);
      const source = {
        up: lane - offset,
        down: lane + offset,
        bfly: lane ^ offset,
        idx: (lane & segment) | (offset & ~segment),
      }[mode];
      const inRange = mode === 'up' ? source >= limit : source <= limit;
      return [members.find((member) => member.lane === (inRange ? source : lane))?.a, inRange];
    };
    itExchanges(`shfl.sync.${mode}.b32 %r7|%p2, %r3, %r4, %r5, %r6;`, shuffle);
    const c = mode === 'up' ? 0 : 31;
    itExchanges(`mov.b32 %r7, %r3; shfl.sync.${mode}.b32 %r7, %r7, 3, ${c}, %r6;`, (self, members) => [
      shuffle({ ...self, b: 3, c }, members)[0],
    ]);
  }
});

describe('vote.sync', () => {
  for (const not of ['', '!']) {
    const ayes = (members: Lane[]) => members.filter(({ a }) => (a & 1) === (not ? 0 : 1));
    itExchanges(`vote.sync.all.pred %p2, ${not}%p1, %r6;`, (_, members) => [
      0,
      ayes(members).length === members.length,
    ]);
    itExchanges(`vote.sync.any.pred %p2, ${not}%p1, %r6;`, (_, members) => [0, ayes(members).length > 0]);
    itExchanges(`vote.sync.uni.pred %p2, ${not}%p1, %r6;`, (_, members) => [
      0,
      ayes(members).length % members.length === 0,
    ]);
    itExchanges(`vote.sync.ballot.b32 %r7, ${not}%p1, %r6;`, (_, members) => [maskOf(ayes(members))]);
  }
});

describe('match.sync', () => {
  // The 64-bit values differ only in their upper word.
  for (const [type, setup, operand] of [
    ['b32', '', '%r3'],
    ['b64', 'mov.b64 %rd1, {%r6, %r3}; ', '%rd1'],
  ]) {
    const alike = (self: Lane, members: Lane[]) => members.filter(({ a }) => a === self.a);
    itExchanges(`${setup}match.any.sync.${type} %r7, ${operand}, %r6;`, (self, members) => [
      maskOf(alike(self, members)),
    ]);
    itExchanges(`${setup}match.all.sync.${type} %r7|%p2, ${operand}, %r6;`, (self, members) =>
      alike(self, members).length === members.length ? [self.mask, true] : [0, false],
    );
  }
});

describe('redux.sync', () => {
  const REDUCTIONS: Record<string, (a: number, b: number) => number> = {
    'add.u32': (a, b) => a + b,
    'add.s32': (a, b) => a + b,
    'min.u32': (a, b) => Math.min(a, b),
    'max.u32': (a, b) => Math.max(a, b),
    'min.s32': (a, b) => Math.min(a | 0, b | 0),
    'max.s32': (a, b) => Math.max(a | 0, b | 0),
    'and.b32': (a, b) => a & b,
    'or.b32': (a, b) => a | b,
    'xor.b32': (a, b) => a ^ b,
  };
  for (const [name, combine] of Object.entries(REDUCTIONS)) {
    itExchanges(`redux.sync.${name} %r7, %r3, %r6;`, (_, members) => [members.map(({ a }) => a).reduce(combine)]);
  }
});
