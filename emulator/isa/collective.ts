import type { Decoder, Definition, Family } from './decoder';
import { OPERAND_ROWS, type Exchange } from './emitter';
import { lowestLane } from './lanes';
import { Word } from './values/word';

const FIRST = 32;
const SECOND = 64;
const RESULT = 32 * OPERAND_ROWS;

/** Gives every lane the combination of all lanes' first operands, and the lanes that took part. */
function fold(combine: (a: number, b: number) => number): (data: Exchange, lanes: number) => void {
  return ({ rows, base }, lanes) => {
    let total = rows[base + FIRST + lowestLane(lanes)];
    for (let rest = lanes & (lanes - 1); rest; rest &= rest - 1)
      total = combine(total, rows[base + FIRST + lowestLane(rest)]);
    for (let rest = lanes; rest; rest &= rest - 1) {
      rows[base + RESULT + lowestLane(rest)] = total;
      rows[base + RESULT + 32 + lowestLane(rest)] = lanes;
    }
  };
}

/** A lane that takes no part has no value to give, and reads as zero. */
function permute({ rows, base }: Exchange, lanes: number): void {
  for (let rest = lanes; rest; rest &= rest - 1) {
    const lane = lowestLane(rest);
    const source = rows[base + SECOND + lane] & 31;
    rows[base + RESULT + lane] = rows[base + FIRST + source] & -((lanes >>> source) & 1);
  }
}

function matching({ rows, base }: Exchange, lanes: number): void {
  for (let rest = lanes; rest; rest &= rest - 1) {
    const lane = base + lowestLane(rest);
    let equal = 0;
    for (let others = lanes; others; others &= others - 1) {
      const other = base + lowestLane(others);
      if (rows[FIRST + lane] === rows[FIRST + other] && rows[SECOND + lane] === rows[SECOND + other])
        equal |= others & -others;
    }
    rows[RESULT + lane] = equal;
    rows[RESULT + 32 + lane] = lanes;
  }
}

const REDUCTIONS: Readonly<Record<string, (a: number, b: number) => number>> = {
  add: (a, b) => (a + b) | 0,
  min: Math.min,
  max: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

/** The mask of members is the last operand. The forms from before Volta have none, and take whoever is there. */
function meet(c: Decoder, exchange: typeof permute, operands: readonly Word[]): readonly Word[] {
  const members = c.has('sync') ? c.word(c.operandCount - 1) : c.machine.activeMask();
  return c.machine.request({ kind: 'collective', name: c.instruction.opcode, exchange }, [members, ...operands]);
}

/** The lane that each lane of a shuffle reads, and whether that is in range. */
function shuffleSource(c: Decoder, mode: string): [Word, Word] {
  const lane = c.word({ kind: 'special', name: '%laneid' });
  const [b, bound, segment] = [c.word(2).and(31), c.word(3).and(31), c.word(3).field(8, 5)];
  const last = segment.select(lane, bound);
  const source = { up: lane.sub(b), down: lane.add(b), bfly: lane.xor(b), idx: segment.select(lane, b) }[mode]!;
  const inRange = (mode === 'up' ? source.lt(last, true) : last.lt(source, true)).not();
  return [inRange.select(source, lane), inRange];
}

function blockBarrier(c: Decoder): void {
  const aligned = c.has('aligned') || c.instruction.opcode.startsWith('bar.');
  c.has('cta');
  const action = c.required(['sync', 'arrive', 'red']);
  const reduction = action === 'red' ? c.required(['popc', 'and', 'or']) : undefined;
  const type = reduction && c.type(reduction === 'popc' ? ['u32'] : ['pred']);
  const first = type ? 1 : 0;
  const count = c.operandCount === (type ? 4 : 2) ? c.word(first + 1) : Word.of(0);
  const operands = [c.word(first), count, ...(type ? [c.predicate(c.operandCount - 1)] : [])];
  const [trues, all] = c.machine.request(
    { kind: 'barrier', waits: action !== 'arrive', reduces: !!type, aligned },
    operands,
  );
  if (type) c.write(0, type, { popc: trues, and: trues.eq(all), or: trues.ne(0) }[reduction]);
}

const barrier: Definition = (c) => (c.has('warp') ? void meet(c, () => {}, []) : blockBarrier(c));

export const collective: Family = {
  bar: barrier,
  barrier,

  shfl(c) {
    const mode = c.required(['up', 'down', 'bfly', 'idx']);
    const type = c.type(['b32']);
    const [value] = meet(c, permute, [c.word(1), shuffleSource(c, mode)[0]]);
    const [destination, inRange] = c.pair(0);
    c.write(inRange, 'pred', shuffleSource(c, mode)[1]);
    c.write(destination, type, value);
  },

  vote(c) {
    const mode = c.required(['all', 'any', 'uni', 'ballot']);
    const type = c.type(mode === 'ballot' ? ['b32'] : ['pred']);
    const vote = c.predicate(1).and(c.word({ kind: 'special', name: '%lanemask_eq' }));
    const [ballot, voters] = meet(c, fold(REDUCTIONS.or), [vote]);
    const all = ballot.eq(voters);
    c.write(0, type, { ballot, all, any: ballot.ne(0), uni: all.or(ballot.eq(0)) }[mode]);
  },

  match(c) {
    const mode = c.required(['any', 'all']);
    const [equal, members] = meet(c, matching, c.read(1, c.type(['b32', 'b64'])).widen().words);
    if (mode === 'any') return c.write(0, 'b32', equal);
    const [destination, all] = c.pair(0);
    c.write(destination, 'b32', equal.and(equal.eq(members)));
    c.write(all, 'pred', equal.eq(members));
  },

  redux(c) {
    const operation = c.required(Object.keys(REDUCTIONS));
    const type = c.type(['u32', 's32', 'b32']);
    // Flipping the top bit makes a signed comparison order unsigned values.
    const bias = type === 'u32' && operation[0] === 'm' ? 1 << 31 : 0;
    const [total] = meet(c, fold(REDUCTIONS[operation]), [c.word(1).xor(bias)]);
    c.write(0, type, total.xor(bias));
  },
};
