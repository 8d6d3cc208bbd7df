import { genericAddress } from './address-map';
import type { Decoder, Family } from './decoder';
import type { Access } from './emitter';
import { Int } from './values/int';
import type { Word } from './values/word';

/** A function that uses these instructions has so much more in its frame. It is four times a GPU's default stack. */
export const DYNAMIC_STACK_BYTES = 4096;
/** Below that room lies the word that counts how much of it is in use. */
export const DYNAMIC_STACK_HEADER = 16;

export const counterAt = (area: Int): Access => ({ space: 'local', address: genericAddress('local', area), bytes: 4 });

const counter = (c: Decoder): Access => counterAt(c.machine.dynamicStack());
const top = (c: Decoder): Word => c.machine.dynamicStack().low.add(DYNAMIC_STACK_HEADER + DYNAMIC_STACK_BYTES);
const pointer = (c: Decoder): Word => top(c).sub(c.machine.load(counter(c))[0]);
const setPointer = (c: Decoder, address: Word): void => c.machine.store(counter(c), [top(c).sub(address)]);

export const stack: Family = {
  stacksave: (c) => c.write(0, c.type(['u32', 'u64']), Int.fromWords([pointer(c)]).widen()),
  stackrestore: (c) => setPointer(c, c.read(0, c.type(['u32', 'u64'])).low),

  alloca(c) {
    const type = c.type(['u32', 'u64']);
    const alignment = c.operandCount > 2 ? (c.word(2).constant ?? c.invalid('its alignment must be a constant')) : 8;
    const size = (): Word => c.read(1, type).min(2 * DYNAMIC_STACK_BYTES).low;
    const next = (): Word => pointer(c).sub(size()).and(-Math.max(alignment, 8));
    c.machine.refuseWhere(
      top(c)
        .sub(next())
        .lt(DYNAMIC_STACK_BYTES + 1)
        .not(),
      `warpstep has room for ${DYNAMIC_STACK_BYTES} bytes of alloca in one call: use malloc for more`,
    );
    setPointer(c, next());
    c.write(0, type, Int.fromWords([pointer(c)]).widen());
  },
};
