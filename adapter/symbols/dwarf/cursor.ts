import type { Relocation, Section } from '../../../emulator/index';
import { cached } from '../lazy';

export class DwarfError extends Error {}

const relocationsByOffset = new WeakMap<Section, Map<number, Relocation>>();
const decoder = new TextDecoder();

/** Reads a stretch of a debug section. Throws `DwarfError` at its end. */
export class Cursor {
  constructor(
    readonly section: Section,
    public offset = 0,
    private readonly end = section.bytes.length,
  ) {}

  get done(): boolean {
    return this.offset >= this.end;
  }

  byte(): number {
    if (this.done) throw new DwarfError('the data ends early');
    return this.section.bytes[this.offset++];
  }

  /** Exact up to 53 bits. */
  unsigned(size: number): number {
    let value = 0;
    for (let i = 0, scale = 1; i < size; i++, scale *= 256) value += this.byte() * scale;
    return value;
  }

  /** An unsigned LEB128 number, exact up to 53 bits. */
  leb(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  bigLeb(signed: boolean): bigint {
    for (let value = 0n, bits = 7; ; bits += 7) {
      const byte = this.byte();
      value |= BigInt(byte & 127) << BigInt(bits - 7);
      if (byte < 128) return signed ? BigInt.asIntN(bits, value) : value;
    }
  }

  string(): string {
    const start = this.offset;
    while (this.byte() !== 0);
    return decoder.decode(this.section.bytes.subarray(start, this.offset - 1));
  }

  /** A field that the text may give as a symbol or label instead of a number. */
  relocatable(size: number): Relocation | number {
    const { section, offset } = this;
    const value = this.unsigned(size);
    if (value !== 0) return value;
    const relocations = cached(relocationsByOffset, section, () => {
      return new Map(section.relocations.map((relocation) => [relocation.offset, relocation]));
    });
    return relocations.get(offset) ?? 0;
  }

  /** Steps over the next bytes, and gives a cursor for them. */
  take(length: number): Cursor {
    if (this.offset + length > this.end) throw new DwarfError('a length reaches past the data');
    this.offset += length;
    return new Cursor(this.section, this.offset - length, this.offset);
  }
}

/** Where a field that refers to a section points. */
export function cursorAt(section: Section | undefined, place: Relocation | number): Cursor {
  if (!section) throw new DwarfError('a section is missing');
  return new Cursor(
    section,
    typeof place === 'number' ? place : (section.labels.get(place.symbol) ?? 0) + place.addend,
  );
}
