import type { AddressMode, Sampler } from '../../../../emulator/index';
import { invalidValue } from '../status';
import { DRIVER_FORMATS, RUNTIME_FORMATS, type FormatCoding } from './formats';

/** What a texture description asks for. */
export interface Sampling extends Sampler {
  /** `possible` is the driver's way: integers are read as floats unless they have 32 bits. */
  readonly normalizes: boolean | 'possible';
}

/** Where one of the two APIs keeps things in its resource and texture descriptions. */
export interface Dialect {
  readonly formats: FormatCoding;
  /** The offset of the size, or of the width, height and pitch, in a resource description. */
  readonly sizes: number;
  readonly samplingBytes: number;
  sampling(bytes: Buffer): Sampling;
}

const ADDRESS_MODES: readonly AddressMode[] = ['wrap', 'clamp', 'mirror', 'border'];
/** `CU_TRSF_` */
const FLAGS = { readAsInteger: 0x01, normalizedCoordinates: 0x02, sRGB: 0x10, seamless: 0x40 };

function choice<T>(bytes: Buffer, offset: number, field: string, values: readonly T[]): T {
  const code = bytes.readInt32LE(offset);
  if (code >= 0 && code < values.length) return values[code];
  throw invalidValue(`the texture's ${field} is ${code}. Fill the description with zeros before setting its fields`);
}

const isSet = (bytes: Buffer, offset: number, field: string): boolean => choice(bytes, offset, field, [false, true]);

/** The fields that differ only in where they start. */
function common(
  bytes: Buffer,
  border: number,
  mipmaps: number,
): Omit<Sampler, 'normalizedCoordinates' | 'sRGB' | 'seamless'> {
  return {
    // Programs leave the modes of the dimensions that they do not use unset.
    addressModes: [0, 4, 8].map((offset) => ADDRESS_MODES[bytes.readInt32LE(offset) & 3]),
    filtersTexels: isSet(bytes, 12, 'filterMode'),
    border: [0, 4, 8, 12].map((offset) => bytes.readInt32LE(border + offset)),
    filtersLevels: bytes.readInt32LE(mipmaps) !== 0,
    levelBias: bytes.readFloatLE(mipmaps + 4),
    levelRange: [bytes.readFloatLE(mipmaps + 8), bytes.readFloatLE(mipmaps + 12)],
  };
}

/** `cudaResourceDesc` and `cudaTextureDesc` */
export const RUNTIME: Dialect = {
  formats: RUNTIME_FORMATS,
  sizes: 40,
  samplingBytes: 72,
  sampling: (bytes) => ({
    ...common(bytes, 24, 48),
    normalizes: isSet(bytes, 16, 'readMode'),
    sRGB: bytes.readInt32LE(20) !== 0,
    normalizedCoordinates: bytes.readInt32LE(40) !== 0,
    seamless: bytes.readInt32LE(68) !== 0,
  }),
};

/** `CUDA_RESOURCE_DESC` and `CUDA_TEXTURE_DESC` */
export const DRIVER: Dialect = {
  formats: DRIVER_FORMATS,
  sizes: 24,
  samplingBytes: 104,
  sampling(bytes) {
    const has = (flag: keyof typeof FLAGS): boolean => (bytes.readInt32LE(16) & FLAGS[flag]) !== 0;
    return {
      ...common(bytes, 40, 24),
      normalizes: !has('readAsInteger') && 'possible',
      sRGB: has('sRGB'),
      normalizedCoordinates: has('normalizedCoordinates'),
      seamless: has('seamless'),
    };
  },
};
