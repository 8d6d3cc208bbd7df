import type { Decoder, Definition, Family } from './decoder';
import type { Collective } from './emitter';
import { broadcast, QUADS, type Exchange, type Meeting, type Row } from './meeting';
import { Word } from './values/word';

type Reduction = 'add' | 'min' | 'max' | 'and' | 'or' | 'xor';
const REDUCTIONS: readonly Reduction[] = ['add', 'min', 'max', 'and', 'or', 'xor'];

function identityOf(reduction: Reduction, signed: boolean): number {
  const lowest = signed ? 1 << 31 : 0;
  return reduction === 'min' ? ~lowest : reduction === 'max' ? lowest : reduction === 'and' ? -1 : 0;
}

/** Gives every lane the mask of those that took part, and for each of some operands the combination of all lanes'. */
function fold(reduction: Reduction, count = 1, signed = false): Exchange {
  const combine = (a: Word, b: Word): Word => a[reduction](b, signed);
  return (meeting) => {
    const totals = Array.from({ length: count }, (_, i) => {
      const quads = meeting
        .operand(i)
        .map((word, quad) => meeting.present[quad].select(word, identityOf(reduction, signed)));
      const quad = quads.reduce(combine);
      const pairs = combine(quad, Word.shuffle(quad, quad, [2, 3, 0, 1]));
      return combine(pairs, Word.shuffle(pairs, pairs, [1, 0, 3, 2]));
    });
    return [meeting.lanes, ...totals].map((total) => QUADS.map(() => total));
  };
}

/** A lane that takes no part has no value to give, and reads as zero. */
function permute(meeting: Meeting): Row[] {
  const values = meeting.operand(0).map((word, quad) => word.and(meeting.present[quad]));
  const fetch = (source: Word): Word => {
    const bytes = source.and(31).mul(0x04040404).or(0x03020100);
    // A swizzle gives zero for a byte beyond its quad, so only the source's own quad counts.
    const parts = values.map((word, quad) => Word.apply('i8x16.swizzle', word, bytes.xor(0x10101010 * quad)));
    return parts.reduce((a, b) => a.or(b));
  };
  return [meeting.operand(1).map(fetch)];
}

/** Gives each lane the mask of those whose first few operands equal its own. */
function matching(count: number): Exchange {
  return (meeting) => {
    const rows = Array.from({ length: count }, (_, i) => meeting.operand(i));
    const equals = (quad: number): Word => {
      let mask = Word.of(0);
      for (let lane = 31; lane >= 0; lane--)
        mask = mask.add(mask).sub(rows.map((row) => row[quad].eq(broadcast(row, lane))).reduce((a, b) => a.and(b)));
      return mask.and(meeting.lanes);
    };
    return [QUADS.map(equals)];
  };
}

/** The mask of members is the last operand. The forms from before Volta have none, and take whoever is there. */
function meet(c: Decoder, operands: readonly Word[], details: Omit<Collective, 'kind' | 'name'>): readonly Word[] {
  const members = c.has('sync') ? c.word(c.operandCount - 1) : c.machine.activeMask();
  return c.machine.request({ kind: 'collective', name: c.instruction.opcode, ...details }, [members, ...operands]);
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

const barrier: Definition = (c) => (c.has('warp') ? void meet(c, [], { orders: true }) : blockBarrier(c));

export const collective: Family = {
  bar: barrier,
  barrier,

  shfl(c) {
    const mode = c.required(['up', 'down', 'bfly', 'idx']);
    const type = c.type(['b32']);
    const [value] = meet(c, [c.word(1), shuffleSource(c, mode)[0]], { exchange: permute, shuffles: true });
    const [destination, inRange] = c.pair(0);
    c.write(inRange, 'pred', shuffleSource(c, mode)[1]);
    c.write(destination, type, value);
  },

  vote(c) {
    const mode = c.required(['all', 'any', 'uni', 'ballot']);
    const type = c.type(mode === 'ballot' ? ['b32'] : ['pred']);
    const vote = c.predicate(1).and(c.word({ kind: 'special', name: '%lanemask_eq' }));
    const [voters, ballot] = meet(c, [vote], { exchange: fold('or') });
    const all = ballot.eq(voters);
    c.write(0, type, { ballot, all, any: ballot.ne(0), uni: all.or(ballot.eq(0)) }[mode]);
  },

  match(c) {
    const mode = c.required(['any', 'all']);
    const { words } = c.read(1, c.type(['b32', 'b64']));
    if (mode === 'any') return c.write(0, 'b32', meet(c, words, { exchange: matching(words.length) })[0]);
    // The values differ if some bit is set in one lane and clear in another.
    const operands = words.flatMap((word) => [word, word.not()]);
    const [members, ...seen] = meet(c, operands, { exchange: fold('or', operands.length) });
    const same = words.map((_, i) => seen[2 * i].and(seen[2 * i + 1]).eq(0)).reduce((a, b) => a.and(b));
    const [destination, all] = c.pair(0);
    c.write(destination, 'b32', members.and(same));
    c.write(all, 'pred', same);
  },

  redux(c) {
    const reduction = c.required(REDUCTIONS);
    const type = c.type(['u32', 's32', 'b32']);
    c.write(0, type, meet(c, [c.word(1)], { exchange: fold(reduction, 1, type !== 'u32') })[1]);
  },
};
