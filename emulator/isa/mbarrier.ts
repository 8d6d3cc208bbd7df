import type { Decoder, Definition, Family } from './decoder';
import type { Access } from './emitter';
import { spaceOf } from './movement';
import { Int } from './values/int';
import { Word } from './values/word';

// The low word of an mbarrier counts the arrivals that the phase still waits for. The high word holds how many each
// phase expects, under the parity of the phase. The token of an arrival is the state that it found.

const PHASE = 1 << 31;

const phaseOf = (words: readonly Word[]): Word => words[1].shr(31);

/** Reads the remaining modifiers. */
function objectAt(c: Decoder, which: number): Access {
  c.ignore(/^(?:acquire|release|cta)$/);
  const space = spaceOf(c);
  if (space !== 'shared' && space !== 'generic') c.invalid('an mbarrier must be in shared memory');
  c.type(['b64']);
  return { space, address: c.address(which, space), bytes: 8 };
}

/** `change` holds the arrivals, and above them how many fewer every later phase expects. */
function arrived(old: Int, change: Int): Int {
  const [pending, rest] = [old.low.sub(change.low), old.high!.sub(change.high!)];
  return Int.fromWords([pending, rest]).unless(pending.eq(0), Int.fromWords([rest.and(~PHASE), rest.xor(PHASE)]));
}

/** Every arrival is made here. It releases what the thread has done. Returns the token. */
export function arrive(c: Decoder, address: number, count: Word, drops = false): Int {
  const access = objectAt(c, address);
  return c.machine.atomic(access, [Int.fromWords([count, drops ? count : Word.of(0)])], arrived);
}

function arrival(drops: boolean): Definition {
  return (c) => {
    c.has('noComplete');
    c.write(0, 'b64', arrive(c, 1, c.operandCount > 2 ? c.word(2) : Word.of(1), drops));
  };
}

const ACTIONS: Family = {
  init(c) {
    const access = objectAt(c, 0);
    c.machine.store(access, [c.word(1), c.word(1)]);
  },

  /** Atomic, because `cuda::pipeline` does it in one lane with nothing to order it after the others' arrivals. */
  inval(c) {
    const access = objectAt(c, 0);
    c.machine.atomic(access, [Int.constant(0, true)], (_old, cleared) => cleared);
  },

  arrive: arrival(false),
  arrive_drop: arrival(true),
  pending_count: (c) => c.write(0, 'u32', c.read(1, c.type(['b64'])).low),

  /** When it succeeds, it acquires what the arrivals released. */
  test_wait(c) {
    const byParity = c.has('parity');
    const access = objectAt(c, 1);
    const current = phaseOf(c.machine.load({ ...access, polls: true }));
    c.write(0, 'pred', current.ne(byParity ? c.word(2).and(1) : phaseOf(c.read(2, 'b64').words)));
  },
};

export const mbarrier: Family = {
  mbarrier: (c) => ACTIONS[c.required(Object.keys(ACTIONS))](c),
};
