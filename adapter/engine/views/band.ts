import { getFloat16 } from '@petamoriken/float16';
import type { ElementType } from '../../host/kernel/elements';
import { TILE, type Layout } from './protocol';

const ARRAYS: Record<string, new (buffer: ArrayBuffer) => ArrayLike<number>> = {
  ...{ i8: Int8Array, i16: Int16Array, i32: Int32Array, u8: Uint8Array, u16: Uint16Array, u32: Uint32Array },
  ...{ f32: Float32Array, f64: Float64Array },
};

let halves: Float32Array | undefined;

function allHalves(): Float32Array {
  const view = new DataView(new Uint16Array(2 ** 16).map((_, bits) => bits).buffer);
  return new Float32Array(2 ** 16).map((_, bits) => getFloat16(view, 2 * bits, true));
}

/** Near enough for a colour: a 64-bit integer is rounded. */
function numbersIn({ buffer }: Uint8Array<ArrayBuffer>, { name }: ElementType): ArrayLike<number> {
  if (name in ARRAYS) return new ARRAYS[name](buffer);
  if (name === 'f16') return new Float32Array(new Uint16Array(buffer)).map((bits) => (halves ??= allHalves())[bits]);
  if (name === 'bf16')
    return new Float32Array(new Uint32Array(new Uint16Array(buffer)).map((bits) => bits << 16).buffer);
  const [low, high] = [new Uint32Array(buffer), new (name === 'i64' ? Int32Array : Uint32Array)(buffer)];
  return new Float64Array(low.length / 2).map((_, i) => low[2 * i] + 2 ** 32 * high[2 * i + 1]);
}

type Mask = Uint8Array | boolean;
const isSet = (mask: Mask, index: number): boolean => (typeof mask === 'boolean' ? mask : mask[index] === 1);

class Count {
  count = 0;
  first = 0;

  add(index: number): void {
    if (this.count++ === 0) this.first = index;
  }
}

/** A copy of the elements behind one row of the heat map, and a summary of each of its tiles. Indices count from its start. */
export class Band {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly means: Float64Array;
  /** `TILE` bits, less `changed`. */
  readonly flags: Uint8Array;
  readonly nan = new Count();
  readonly uninitialized = new Count();
  least = Infinity;
  most = -Infinity;
  /** The elements in the widest units that divide them, for comparing. */
  private readonly units: Uint8Array | Uint16Array | Int32Array;
  private readonly unitsEach: number;

  constructor(
    bytes: Uint8Array,
    private readonly unwritten: Mask,
    private readonly type: ElementType,
    private readonly layout: Layout,
  ) {
    this.bytes = new Uint8Array(bytes);
    this.units = new (type.bytes === 1 ? Uint8Array : type.bytes === 2 ? Uint16Array : Int32Array)(this.bytes.buffer);
    this.unitsEach = type.bytes / this.units.BYTES_PER_ELEMENT;
    this.means = new Float64Array(Math.ceil(layout.columns / layout.tileColumns));
    this.flags = new Uint8Array(this.means.length);
    this.summarise(numbersIn(this.bytes, type));
  }

  holds(bytes: Uint8Array, unwritten: Mask): boolean {
    const [a, b] = [this.unwritten, unwritten];
    const sameMask = typeof a === 'boolean' || typeof b === 'boolean' ? a === b : Buffer.compare(a, b) === 0;
    return sameMask && Buffer.compare(this.bytes, bytes) === 0;
  }

  differsAt(other: Band, index: number): boolean {
    const [first, last] = [index * this.unitsEach, (index + 1) * this.unitsEach - 1];
    return (
      this.units[first] !== other.units[first] ||
      this.units[last] !== other.units[last] ||
      isSet(this.unwritten, index) !== isSet(other.unwritten, index)
    );
  }

  /** The elements that differ, and a 1 for each tile that holds any. */
  changesFrom(other: Band): { changed: Count; tiles: Uint8Array } {
    const [changed, tiles] = [new Count(), new Uint8Array(this.flags.length)];
    if (other === this) return { changed, tiles };
    this.forEachRun((tile, start, end) => {
      const before = changed.count;
      for (let index = start; index < end; index++) if (this.differsAt(other, index)) changed.add(index);
      if (changed.count > before) tiles[tile] = 1;
    });
    return { changed, tiles };
  }

  /** Each stretch of a row that lies in one tile, in the order of memory. */
  private forEachRun(visit: (tile: number, start: number, end: number) => void): void {
    const { columns, tileColumns } = this.layout;
    const count = this.bytes.length / this.type.bytes;
    for (let row = 0; row < count; row += columns) {
      const rowEnd = Math.min(row + columns, count);
      for (let tile = 0, start = row; start < rowEnd; tile++, start += tileColumns)
        visit(tile, start, Math.min(start + tileColumns, rowEnd));
    }
  }

  private summarise(numbers: ArrayLike<number>): void {
    const { means, flags, unwritten } = this;
    const counts = new Uint32Array(means.length);
    // Scaled as it is summed, so that the largest doubles do not overflow.
    const scale = 1 / (this.layout.tileRows * this.layout.tileColumns);
    this.forEachRun((tile, start, end) => {
      let { least, most } = this;
      let sum = 0;
      for (let index = start; index < end; index++) {
        const value = numbers[index];
        if (isSet(unwritten, index)) {
          flags[tile] |= TILE.uninitialized;
          this.uninitialized.add(index);
        } else if (Number.isFinite(value)) {
          sum += value * scale;
          counts[tile]++;
          if (value < least) least = value;
          if (value > most) most = value;
        } else {
          flags[tile] |= TILE.nan;
          this.nan.add(index);
        }
      }
      means[tile] += sum;
      this.least = least;
      this.most = most;
    });
    counts.forEach((count, tile) => {
      if (count === 0) return;
      means[tile] /= count * scale;
      flags[tile] |= TILE.number;
    });
  }
}
