import { alignUp, type Dim3 } from '../../../../emulator/index';
import { type Caller, readU64 } from './caller';

/** A C type, as it lies in the host's memory. */
export interface Layout<Value> {
  readonly size: number;
  readonly alignment: number;
  decode(bytes: Buffer, offset: number): Value;
  encode(value: Value, bytes: Buffer, offset: number): void;
}

export type ValueOf<L> = L extends Layout<infer Value> ? Value : never;

export const UINT: Layout<number> = {
  size: 4,
  alignment: 4,
  decode: (bytes, offset) => bytes.readUInt32LE(offset),
  encode: (value, bytes, offset) => bytes.writeUInt32LE(value >>> 0, offset),
};

/** A `size_t`, a pointer or a handle. */
export const WORD: Layout<number> = {
  size: 8,
  alignment: 8,
  decode: readU64,
  encode: (value, bytes, offset) => bytes.writeBigUInt64LE(BigInt(value), offset),
};

/** A value that is the program's own, of which every bit counts. */
export const OPAQUE: Layout<bigint> = {
  size: 8,
  alignment: 8,
  decode: (bytes, offset) => bytes.readBigUInt64LE(offset),
  encode: (value, bytes, offset) => bytes.writeBigUInt64LE(value, offset),
};

export function arrayOf<Value>(element: Layout<Value>, count: number): Layout<readonly Value[]> {
  const { size, alignment } = element;
  return {
    size: size * count,
    alignment,
    decode: (bytes, offset) =>
      Array.from({ length: count }, (_, index) => element.decode(bytes, offset + index * size)),
    encode: (values, bytes, offset) =>
      values.forEach((value, index) => element.encode(value, bytes, offset + index * size)),
  };
}

export const DIM3 = arrayOf(UINT, 3) as unknown as Layout<Dim3>;
/** `cudaExtent` and `cudaPos`. */
export const EXTENT = arrayOf(WORD, 3) as unknown as Layout<Dim3>;

/** Fields in the order of the C declaration. */
export function struct<Fields extends Record<string, Layout<unknown>>>(
  fields: Fields,
): Layout<{ readonly [Name in keyof Fields]: ValueOf<Fields[Name]> }> {
  let end = 0;
  const placed = Object.entries(fields).map(([name, layout]) => {
    const start = alignUp(end, layout.alignment);
    end = start + layout.size;
    return { name, layout, start };
  });
  const alignment = Math.max(...placed.map(({ layout }) => layout.alignment));
  return {
    size: alignUp(end, alignment),
    alignment,
    decode: (bytes, offset) =>
      Object.fromEntries(
        placed.map(({ name, layout, start }) => [name, layout.decode(bytes, offset + start)]),
      ) as never,
    encode: (value, bytes, offset) =>
      placed.forEach(({ name, layout, start }) => layout.encode(value[name], bytes, offset + start)),
  };
}

export function bytesOf<Value>(layout: Layout<Value>, value: Value): Buffer {
  const bytes = Buffer.alloc(layout.size);
  layout.encode(value, bytes, 0);
  return bytes;
}

export async function load<Value>(layout: Layout<Value>, address: number, caller: Caller): Promise<Value> {
  return layout.decode(layout.size > 0 ? await caller.read(address, layout.size) : Buffer.alloc(0), 0);
}

export function loadWords(address: number, count: number, caller: Caller): Promise<readonly number[]> {
  return load(arrayOf(WORD, count), address, caller);
}

export function wordBytes(words: readonly number[]): Buffer {
  return bytesOf(arrayOf(WORD, words.length), words);
}
