import { getFloat16 } from '@petamoriken/float16';
import type { AddressMode, Texture } from '../../../emulator/index';

/** Texture fetching one lane at a time, as the programming guide's appendix describes it. */
export class Reference {
  private readonly view: DataView;
  private readonly sampler;
  private readonly format;

  constructor(
    private readonly texture: Omit<Texture, 'address'>,
    bytes: Uint8Array,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset);
    this.sampler = texture.mode.sampler!;
    this.format = texture.mode.format;
  }

  sizes(level: number): number[] {
    const { width, height, depth, mode } = this.texture;
    const halved = (size: number) => Math.max(1, Math.floor(size / 2 ** level));
    return [halved(width), halved(height), mode.layout === 'volume' ? halved(depth) : depth];
  }

  /** Nothing for a place outside. */
  texel([x, y = 0, z = 0]: number[], level: number, channel: number): number | undefined {
    const { kind, bits, channels, normalized } = this.format;
    const [width, height, depth] = this.sizes(level);
    if (x < 0 || y < 0 || z < 0 || x >= width || y >= height || z >= depth) return undefined;
    const bytes = (channels * bits) / 8;
    let at = (z * height + y) * (level ? width * bytes : this.texture.pitch) + x * bytes + (channel * bits) / 8;
    for (let before = 0; before < level; before++) at += this.sizes(before).reduce((a, b) => a * b, bytes);
    if (kind === 'float') return bits === 32 ? this.view.getFloat32(at, true) : getFloat16(this.view, at, true);
    const value = this.view[`get${kind === 'signed' ? 'Int' : 'Uint'}${bits as 8 | 16 | 32}`](at, true);
    if (!normalized) return value;
    if (kind === 'signed') return Math.max(value / (2 ** (bits - 1) - 1), -1);
    const unit = value / (2 ** bits - 1);
    if (!this.sampler.sRGB || bits !== 8 || channel === 3) return unit;
    return unit <= 0.04045 ? unit / 12.92 : Math.pow((unit + 0.055) / 1.055, 2.4);
  }

  sample(coordinates: number[], offsets: number[], slice: number, detail: number, channel: number): number {
    const { levelBias, levelRange, filtersLevels, filtersTexels } = this.sampler;
    const clamped = Math.min(Math.max(Math.fround(detail + levelBias), levelRange[0]), levelRange[1]);
    const level = Math.min(Math.max(clamped, 0), this.texture.mode.levels - 1);
    return blend(filtersLevels ? level : Math.round(level), (index) => {
      const at = coordinates.map((value, axis) => this.inTexels(value, axis, index));
      const fixed = at.map((value) => (filtersTexels ? Math.round(256 * value) - 128 : 256 * Math.floor(value)));
      const [lower, fractions] = [fixed.map((value) => Math.floor(value / 256)), fixed.map((value) => value & 255)];
      return cornerWeights(fractions).reduce((total, weight, corner) => {
        const indices = lower.map((first, axis) => first + ((corner >> axis) & 1));
        return weight ? total + (weight / 256) * this.addressed(indices, offsets, slice, index, channel) : total;
      }, 0);
    });
  }

  gather(coordinates: number[], offsets: number[], slice: number, channel: number): number[] {
    const [i, j] = coordinates.map((value, axis) => Math.floor(quantized(this.inTexels(value, axis, 0) - 0.5)));
    const corners = [[i, j + 1], [i + 1, j + 1], [i + 1, j], [i, j]]; // prettier-ignore
    return corners.map((corner) => this.addressed(corner, offsets, slice, 0, channel));
  }

  private modeOf(axis: number): AddressMode {
    const mode = this.sampler.addressModes[axis];
    return !this.sampler.normalizedCoordinates && (mode === 'wrap' || mode === 'mirror') ? 'clamp' : mode;
  }

  private inTexels(coordinate: number, axis: number, level: number): number {
    const period = { wrap: 1, mirror: 2, clamp: 0, border: 0 }[this.modeOf(axis)];
    const scale = this.sampler.normalizedCoordinates ? this.sizes(level)[axis] : 1;
    const position = Math.fround((period ? coordinate % period : coordinate) * scale);
    return Number.isNaN(position) ? 0 : Math.min(Math.max(position, -1e7), 1e7);
  }

  private addressed(indices: number[], offsets: number[], slice: number, level: number, channel: number): number {
    const place = indices.map((given, axis) => {
      const [mode, size] = [this.modeOf(axis), this.sizes(level)[axis]];
      let index = given + (offsets[axis] ?? 0);
      while (mode !== 'border' && (index < 0 || index >= size)) {
        if (mode === 'clamp') index = index < 0 ? 0 : size - 1;
        else if (mode === 'wrap') index += index < 0 ? size : -size;
        else index = index < 0 ? -1 - index : 2 * size - 1 - index;
      }
      return index;
    });
    const border = Uint32Array.from(this.sampler.border).buffer;
    const { kind, normalized } = this.format;
    const Type = kind === 'float' || normalized ? Float32Array : kind === 'signed' ? Int32Array : Uint32Array;
    return this.texel([place[0], place[1], place[2] ?? slice], level, channel) ?? new Type(border)[channel];
  }
}

const quantized = (position: number) => Math.round(position * 256) / 256;

/** In 256ths. The rounding is not in the guide: it is what reproduces images made by GPUs. */
function cornerWeights([a, b = 0, c = 0]: number[]): number[] {
  const times = (x: number, y: number) => (x * y + 128) >> 8;
  return [256 - c, c].flatMap((slice) => {
    const [w00, w11] = [times(slice - times(slice, a), 256 - b), times(times(slice, a), b)];
    return [w00, times(slice, a) - w11, slice - times(slice, a) - w00, w11];
  });
}

function blend(position: number, at: (index: number) => number): number {
  const lower = Math.floor(quantized(position));
  const alpha = quantized(position) - lower;
  return alpha === 0 ? at(lower) : (1 - alpha) * at(lower) + alpha * at(lower + 1);
}

/** The guide's table for cubemaps: the face, and the coordinates on it. */
export function cubeFace([x, y, z]: number[]): [number, number[]] {
  const [ax, ay, az] = [x, y, z].map(Math.abs);
  const [face, m, s, t] =
    ax > ay && ax > az
      ? x >= 0
        ? [0, x, -z, -y]
        : [1, -x, z, -y]
      : ay > az
        ? y >= 0
          ? [2, y, x, z]
          : [3, -y, x, -z]
        : z >= 0
          ? [4, z, x, -y]
          : [5, -z, -x, -y];
  return [face, [s, t].map((value) => Math.fround(Math.fround(value / m) + 1) / 2)];
}
