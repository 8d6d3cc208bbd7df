import { Float, single } from '../values/float';
import { Int } from '../values/int';
import { fromSmall, SMALL_FORMATS, toSmall } from '../values/small-floats';
import { Word } from '../values/word';
import type { TexelFormat, TextureMode } from './model';

const UNORM16 = 65535;
const ALPHA = 3;

function linearFromSRGB(byte: number): number {
  const value = byte / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}
const SRGB = Float64Array.from({ length: 256 }, (_, byte) => linearFromSRGB(byte));
const lookUpSRGB = (byte: number): number => SRGB[byte];

const largest = ({ kind, bits }: TexelFormat): number => 2 ** (kind === 'signed' ? bits - 1 : bits) - 1;
export const givesFloats = ({ kind, normalized }: TexelFormat): boolean => kind === 'float' || normalized;

/** One channel of a texture's texels. Filtering works on levels: values before they are normalised. */
export class Channel {
  private readonly format: TexelFormat;
  private readonly sRGB: boolean;
  /** The level that stands for 1. */
  private readonly scale: number;
  readonly border: Word;

  constructor(
    { format, sampler }: TextureMode,
    private readonly index: number,
  ) {
    this.format = format;
    this.sRGB = sampler!.sRGB && format.normalized && format.kind === 'unsigned' && format.bits === 8 && index < ALPHA;
    this.scale = format.normalized && !this.sRGB ? largest(format) : 1;
    this.border = Word.of(sampler!.border[index]);
  }

  get borderLevel(): Float {
    return single(this.border).mul(this.scale);
  }

  /** What a fetch of one texel gives. */
  value(texel: readonly Word[]): Word {
    const { format, scale } = this;
    if (!givesFloats(format) || format.bits === 32) return this.stored(texel);
    return (scale === 1 ? this.level(texel) : this.level(texel).div(scale)).bits.low;
  }

  level(texel: readonly Word[]): Float {
    const stored = this.stored(texel);
    const { kind, bits } = this.format;
    if (kind === 'float') return bits === 32 ? single(stored) : fromSmall(stored, SMALL_FORMATS.f16);
    if (!this.sRGB) return Float.fromWord(kind === 'signed' ? stored.max(-this.scale, true) : stored, true, false);
    const byte = Float.fromWord(stored, true, true);
    return byte.each(lookUpSRGB, byte, byte).toSingle();
  }

  /** To a precision in which sums of weighted levels need no rounding to speak of. */
  widen(value: Float): Float {
    return this.scale === 1 ? value.toDouble() : value;
  }

  /** What a fetch gives for a weighted sum of levels. The hardware filters unsigned integers to 16 bits. */
  filtered(sum: Float): Word {
    const { scale } = this;
    const rounded = (): Float =>
      sum
        .mul(UNORM16 / scale)
        .add(0.5)
        .integral('rm');
    const value = scale === 1 ? sum : this.format.kind === 'signed' ? sum.div(scale) : rounded().div(UNORM16);
    return value.toSingle().canonicalBits.low;
  }

  private stored(texel: readonly Word[]): Word {
    const { bits, kind } = this.format;
    const start = this.index * bits;
    return texel[start >> 5].field(start & 31, bits, kind === 'signed');
  }
}

/** What a fetch gives for a channel that the format lacks. */
export function absentChannel(format: TexelFormat, index: number): Word {
  return index < ALPHA ? Word.of(0) : givesFloats(format) ? Float.constant(1, false).bits.low : Word.of(1);
}

/** A value as a formatted store puts it in a channel, saturating what does not fit. */
export function encodeChannel(format: TexelFormat, value: Word): Word {
  const { kind, bits, normalized } = format;
  const signed = kind === 'signed';
  if (bits === 32) return value;
  if (kind === 'float') return toSmall(single(value), SMALL_FORMATS.f16, 'rn');
  if (!normalized) return Int.fromWords([value], signed).saturate(bits, signed).low;
  const level = single(value)
    .clamp(signed ? -1 : 0, 1)
    .mul(largest(format));
  return level.integral('rn').toInt(false, true).low;
}
