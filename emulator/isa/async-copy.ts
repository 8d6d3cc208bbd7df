import type { Decoder, Family } from './decoder';
import { arrive } from './mbarrier';
import { skipHints, spaceOf } from './movement';
import { Word } from './values/word';

// A copy is complete as soon as it is issued, which the specification allows. So no wait has anything to wait for.

/** How many bytes come from the source. Zeros follow them. */
function sourceSize(c: Decoder, bytes: number, given: boolean): Word {
  if (!given) return Word.of(bytes);
  const operand = c.operand(3);
  const ignores = operand.kind === 'not' || (operand.kind === 'register' && operand.type === 'pred');
  return ignores ? c.predicate(3).select(0, bytes) : c.word(3);
}

function copy(c: Decoder): void {
  const sized = c.operandCount > (c.instruction.opcode.includes('cache_hint') ? 4 : 3);
  skipHints(c);
  if (spaceOf(c) !== 'shared' || spaceOf(c) !== 'global') c.invalid('it must copy from .global to .shared');
  const whole = c.word(2).constant ?? 0;
  if (![4, 8, 16].includes(whole)) c.invalid('it must copy 4, 8 or 16 bytes');
  // These are functions because each access ends the life of earlier values.
  const size = (): Word => sourceSize(c, whole, sized);
  const isWhole = (): Word => size().lt(whole).not();
  const read = (bytes: number, offset: Word, where: Word): readonly Word[] =>
    c.machine.load({ space: 'global', address: c.address(1, 'global').add(offset), bytes, where });
  const write = (bytes: number, offset: Word, where: Word, words: readonly Word[]): void =>
    c.machine.store({ space: 'shared', address: c.address(0, 'shared').add(offset), bytes, where }, words);

  const start = Word.of(0);
  write(
    whole,
    start,
    Word.of(-1),
    read(whole, start, isWhole()).map((word) => word.and(isWhole())),
  );
  // A short source may end where its allocation does, so it is read in one piece for each bit of its size.
  for (let bytes = whole / 2; bytes >= 1; bytes /= 2) {
    const offset = (): Word => size().and(-2 * bytes);
    const needed = (): Word => size().and(bytes).ne(0).and(isWhole().not());
    if (needed().constant === 0) continue;
    const words = read(bytes, offset(), needed());
    write(bytes, offset(), needed(), words);
  }
}

const ACTIONS: Family = {
  ca: copy,
  cg: copy,
  commit_group() {},
  wait_group: (c) => void c.word(0),
  wait_all() {},

  mbarrier(c) {
    c.required(['arrive']);
    // Without .noinc the arrival first adds itself to the count.
    arrive(c, 0, Word.of(Number(c.has('noinc'))));
  },
};

export const asyncCopy: Family = {
  cp(c) {
    c.required(['async']);
    ACTIONS[c.required(Object.keys(ACTIONS))](c);
  },
};
