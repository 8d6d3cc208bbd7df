import { lowestLane, type Register } from '../../../emulator/index';
import { cached } from '../lazy';
import type { ScalarType } from '../types';
import { placesOf, type Places } from './addresses';
import { Column } from './column';
import { decoderOf, scratchWords } from './numbers';
import type { Sweep } from './sweep';
import type { Thread, Window } from './thread';

// The sweeps that read the machine: its memory and its registers.

/** Reads a scalar of up to 8 bytes in each lane. `read` fills `scratch`, for an address outside the first lane's object. */
export function gathering(type: ScalarType, addresses: Sweep, read: (thread: Thread, address: number) => void): Sweep {
  const result = new Column(type);
  const [decode, decodeOne] = [decoding(type), decoderOf(type)];
  const locate = placesOf(addresses);
  return (thread, lanes) => {
    const places = locate(thread, lanes);
    const first = places.at(lowestLane(lanes));
    const window = thread.windowAt(lowestLane(lanes), first);
    result.alike = false;
    if (window && places.uniform && copyRow(window, first, type, result)) return result;
    let missed = lanes;
    if (window && type.size === 4) missed &= copyScalars(window, places, type.kind === 'float', result);
    else if (window) {
      missed = copyWords(window, places, type.size, lanes, result.words);
      decode(result);
    }
    for (let rest = missed; rest !== 0; rest &= rest - 1) {
      const lane = (thread.lane = lowestLane(rest));
      read(thread, places.at(lane));
      result.set(lane, decodeOne());
    }
    return result;
  };
}

/** A register of 32 bits. */
export function registerRow(type: ScalarType, register: Register): Sweep {
  const result = new Column(type);
  const decode = decoding(type);
  return ({ frame }) => {
    for (let lane = 0; lane < 32; lane++) result.words[2 * lane] = frame.registerWord(register, lane);
    decode(result);
    return result;
  };
}

/** Reads a whole word or two at one address, as for a variable. Says whether it could. */
function copyRow(window: Window, address: number, { kind, size }: ScalarType, result: Column): boolean {
  const { words, wordStride, laneStride } = window;
  const offset = address - window.address;
  if (size < 4 || offset < 0 || offset + size > window.size || (offset & 3) !== 0) return false;
  const first = (window.first + (offset >>> 2) * wordStride) | 0;
  const { doubles, words: raw } = result;
  if (size === 4 && kind !== 'float' && result.signed) {
    for (let lane = 0; lane < 32; lane++) doubles[lane] = words[first + lane * laneStride];
    return true;
  }
  if (size === 8) result.alike = copyPairs(window, first, raw);
  else {
    for (let lane = 0; lane < 32; lane++) raw[2 * lane] = words[first + lane * laneStride];
    (kind === 'float' ? decodeFloats : decodeIntegers)(result);
  }
  return true;
}

/** Says whether all lanes hold the same, as they do for most pointers. */
function copyPairs({ words, wordStride, laneStride }: Window, first: number, raw: Int32Array): boolean {
  const lowest = words[first];
  const highest = words[first + wordStride];
  let differences = 0;
  for (let lane = 0, at = first | 0; lane < 32; lane++, at = (at + laneStride) | 0) {
    const low = (raw[2 * lane] = words[at]);
    const high = (raw[2 * lane + 1] = words[(at + wordStride) | 0]);
    differences |= (low ^ lowest) | (high ^ highest);
  }
  return differences === 0;
}

const floatViews = new WeakMap<Int32Array, Float32Array>();

/** The commonest read, of 4 bytes, in one pass. Returns the lanes that are misaligned or outside the window. */
function copyScalars(window: Window, places: Places, isFloat: boolean, { doubles, signed }: Column): number {
  const { words } = window;
  const floats = cached(floatViews, words, () => new Float32Array(words.buffer));
  const { indices } = places;
  const start = places.start - window.address;
  const step = +places.step;
  const last = window.size - 4;
  const wordStride = window.wordStride | 0;
  const laneStride = window.laneStride | 0;
  let missed = 0;
  for (let lane = 0, first = window.first | 0; lane < 32; lane++, first = (first + laneStride) | 0) {
    const offset = start + step * indices[lane];
    if (offset >= 0 && offset <= last && (offset & 3) === 0) {
      const word = (first + Math.imul(offset >>> 2, wordStride)) | 0;
      if (isFloat) doubles[lane] = floats[word];
      else if (signed) doubles[lane] = words[word];
      else doubles[lane] = words[word] >>> 0;
    } else missed |= 1 << lane;
  }
  return missed;
}

/** Two words of `raw` belong to each lane. Returns the lanes that are misaligned or outside the window. */
function copyWords(window: Window, places: Places, size: number, lanes: number, raw: Int32Array): number {
  const { words, first, wordStride, laneStride } = window;
  const start = +window.address;
  const last = window.size - size;
  const misaligned = Math.min(size, 4) - 1;
  let missed = 0;
  for (let lane = 0; lane < 32; lane++) {
    const offset = places.at(lane) - start;
    if (offset >= 0 && offset <= last && (offset & misaligned) === 0) {
      const word = (first + Math.imul(offset >>> 2, wordStride) + lane * laneStride) | 0;
      raw[2 * lane] = words[word] >> (8 * (offset & 3));
      if (size === 8) raw[2 * lane + 1] = words[word + wordStride];
    } else missed |= 1 << lane;
  }
  return missed & lanes;
}

/** Turns the words that `copyWords` leaves in a column into its values, in place. */
function decoding(type: ScalarType): (column: Column) => void {
  if (type.size === 8) return () => {};
  if (type.size === 4) return type.kind === 'float' ? decodeFloats : decodeIntegers;
  const decode = decoderOf(type);
  return ({ doubles, words }) => {
    for (let lane = 0; lane < 32; lane++) {
      scratchWords[0] = words[2 * lane];
      doubles[lane] = decode() as number;
    }
  };
}

function decodeFloats({ doubles, floats }: Column): void {
  for (let lane = 0; lane < 32; lane++) doubles[lane] = floats[2 * lane];
}

function decodeIntegers({ doubles, words, signed }: Column): void {
  if (signed) for (let lane = 0; lane < 32; lane++) doubles[lane] = words[2 * lane];
  else for (let lane = 0; lane < 32; lane++) doubles[lane] = words[2 * lane] >>> 0;
}
