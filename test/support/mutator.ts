import { UserError } from '../../adapter/errors';
import { Random } from './random';

/** `SEEDS=100` makes every fuzzer run that many times as long. */
const SEEDS = Number(process.env.SEEDS ?? 1);

const NUMBERS = [
  '0',
  '1',
  '-1',
  '31',
  '32',
  '255',
  '65536',
  '2147483648',
  '4294967296',
  '9'.repeat(20),
  '1e999',
  '0.5',
];
const STRANGERS = [...NUMBERS, '', '0f', '0x', ...'"\'\\()[]{}<*,;:\0\r\né😀', '/*', '//', 'constructor', '__proto__'];
const WORDS = [0, 1, 0x7f, 0x80, 0xff, 0xffff, 2 ** 28, 2 ** 31, 2 ** 32 - 1];
const VALUES = [undefined, null, true, 0, 1, -1, 1.5, 1000, 2 ** 31, 2 ** 53 - 1, 1e300, '', '1', 'é', [], [null], {}];

/** Damages inputs in a few places, the same way on every run. */
export class Mutator extends Random {
  /** Makes an input for each round, of which an ordinary run has `count`. */
  *rounds<Input>(count: number, make: (round: number) => Input): Generator<Input> {
    for (let round = 0; round < count * SEEDS; round++) yield make(round);
  }

  /** Drops, repeats and swaps tokens, and now and then cuts the text short. `more` is what else it may take them from. */
  text(sample: string, more = ''): string {
    const split = (text: string) => text.match(/[\w$%.]+|\s+|./gu) ?? [''];
    const [tokens, known] = [split(sample), split(sample + more)];
    if (this.below(10) === 0) tokens.length = this.below(tokens.length);
    for (let edits = 1 + this.below(3); edits > 0; edits--) {
      const at = this.below(tokens.length);
      if (/^\d/.test(tokens[at]) && this.below(2)) tokens[at] = this.pick(NUMBERS);
      else tokens.splice(at, this.below(3), this.pick(this.pick([known, STRANGERS, ['']])));
    }
    return tokens.join('');
  }

  /** Overwrites bytes and words, half of them within the first `header` bytes, and now and then cuts the end off. */
  bytes(sample: Uint8Array, header = sample.length): Buffer {
    const bytes = Buffer.from(sample);
    for (let edits = 1 + this.below(3); edits > 0; edits--) {
      const at = this.below(Math.min(this.pick([header, Infinity]), bytes.length - 3));
      if (this.below(3)) bytes[at] = this.below(256);
      else bytes.writeUInt32LE(this.pick(WORDS), at - (at % 4));
    }
    return this.below(10) === 0 ? bytes.subarray(0, this.below(bytes.length)) : bytes;
  }

  /** Changes a few numbers in the DWARF sections of a PTX text, which still parses. */
  dwarf(ptx: string): string {
    const start = ptx.search(/\.section\s+\.debug_/);
    const lines = ptx.slice(start).split('\n');
    const numbers = [...lines.keys()].filter((i) => /^\.b(8|32) \d+$/.test(lines[i]));
    // Letters of names are most of the bytes, and the least telling.
    const structure = numbers.filter((i) => !/^\.b8 ([5-9]\d|1[01]\d)$/.test(lines[i]));
    const words = numbers.filter((i) => lines[i].startsWith('.b32'));
    for (let edits = 1 + this.below(4); edits > 0; edits--) {
      const at = this.pick(this.pick([numbers, structure, words, words]));
      if (lines[at].startsWith('.b8')) lines[at] = `.b8 ${this.below(this.pick([16, 256]))}`;
      else lines[at] = this.below(4) ? lines[this.pick(words)] : `.b32 ${this.pick(WORDS)}`;
    }
    return ptx.slice(0, start) + lines.join('\n');
  }

  /** Leaves out one part of a JSON value, or puts something else in its place. */
  json(sample: unknown): unknown {
    if (typeof sample === 'string' && this.below(2)) return this.text(sample);
    const keys = typeof sample === 'object' ? Object.keys(sample ?? {}) : [];
    if (keys.length === 0 || this.below(8) === 0) return this.pick(VALUES);
    const key = this.pick(keys);
    return Object.assign(structuredClone(sample)!, { [key]: this.json(Reflect.get(sample!, key)) });
  }
}

/** Lets through any error but one that is worded for the user. */
export function unlessRefused(read: () => unknown): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}
