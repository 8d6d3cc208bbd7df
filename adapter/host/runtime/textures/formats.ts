import type { TexelFormat } from '../../../../emulator/index';
import { CudaError, unsupported } from '../status';

export const CHANNEL_DESC_BYTES = 20;

/** `cudaChannelFormatKind`: first these, then none and NV12, then the normalised formats. */
const KINDS = ['signed', 'unsigned', 'float'] as const;
const FIRST_NORMALIZED_KIND = 5;
const LAST_KIND = 31;
/** `CUarray_format` */
const DRIVER_CODES = [0x01, 0x08, 0x02, 0x09, 0x03, 0x0a, 0x10, 0x20];
const FIRST_NORMALIZED_CODE = 0xc0;

const CHANNELS = [1, 2, 4];
const withChannels = (kind: TexelFormat['kind'], bits: number, normalized = false): TexelFormat[] =>
  CHANNELS.map((channels) => ({ kind, bits, channels, normalized }));

/** In the order of `cudaResourceViewFormat`, and of `DRIVER_CODES`. */
const PLAIN = [
  ...[8, 16, 32].flatMap((bits) => [...withChannels('unsigned', bits), ...withChannels('signed', bits)]),
  ...[16, 32].flatMap((bits) => withChannels('float', bits)),
];
/** In the order that both APIs give them. */
const NORMALIZED = (['unsigned', 'signed'] as const).flatMap((kind) =>
  [8, 16].flatMap((bits) => withChannels(kind, bits, true)),
);

const exotic = (format: string): Error => unsupported(`used the compressed, packed or video texture format ${format}`);

function invalid(what: string): CudaError {
  const rule = 'A texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits, and a float has 16 or 32';
  return new CudaError('cudaErrorInvalidChannelDescriptor', `${what} is not a texel format. ${rule}`);
}

function channelDescOf(format: TexelFormat): Int32Array {
  const { kind, bits, channels, normalized } = format;
  const code = normalized ? FIRST_NORMALIZED_KIND + NORMALIZED.indexOf(format) : KINDS.indexOf(kind);
  return Int32Array.from([0, 1, 2, 3, 4], (i) => (i === 4 ? code : i < channels ? bits : 0));
}

function driverPairOf(format: TexelFormat): Int32Array {
  const code = format.normalized
    ? FIRST_NORMALIZED_CODE + NORMALIZED.indexOf(format)
    : DRIVER_CODES[Math.floor(PLAIN.indexOf(format) / CHANNELS.length)];
  return Int32Array.of(code, format.channels);
}

/** How one of the two APIs writes a format. */
export interface FormatCoding {
  read(bytes: Buffer, offset: number): TexelFormat;
  write(format: TexelFormat): Int32Array;
}

function coding(write: FormatCoding['write'], refuse: (fields: number[]) => Error): FormatCoding {
  const read = (bytes: Buffer, offset: number): TexelFormat => {
    const fields = Array.from(write(PLAIN[0]), (_, i) => bytes.readInt32LE(offset + 4 * i));
    const format = [...PLAIN, ...NORMALIZED].find((known) => write(known).every((field, i) => field === fields[i]));
    if (!format) throw refuse(fields);
    return format;
  };
  return { read, write };
}

/** `cudaChannelFormatDesc` */
export const RUNTIME_FORMATS = coding(channelDescOf, ([x, y, z, w, kind]) => {
  const special =
    kind === FIRST_NORMALIZED_KIND - 1 || (kind >= FIRST_NORMALIZED_KIND + NORMALIZED.length && kind <= LAST_KIND);
  return special ? exotic(`of kind ${kind}`) : invalid(`(${x}, ${y}, ${z}, ${w}) of kind ${KINDS[kind] ?? kind}`);
});

/** A `CUarray_format` and a count of channels. */
export const DRIVER_FORMATS = coding(driverPairOf, ([code, channels]) => {
  const name = `0x${code.toString(16)}`;
  const special = code > DRIVER_CODES.at(-1)! && code < FIRST_NORMALIZED_CODE;
  return special ? exotic(name) : invalid(`${name} with ${channels} channels`);
});

/** Nothing for a view that keeps the array's own. */
export function viewFormat(code: number): TexelFormat | undefined {
  if (code > PLAIN.length) throw exotic(`${code} of a resource view`);
  return PLAIN[code - 1];
}
