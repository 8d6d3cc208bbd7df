import { decompress } from 'fzstd';
import { decompressBlock } from 'lz4js';
import { LIMITS } from '../../emulator/index';
import { UserError } from '../errors';

export const FAT_HEADER_BYTES = 16;
const MAGIC = 0xba55ed50;
/** A linker can reach no further than this in one program. */
const MAX_FAT_BYTES = 2 ** 31;
const ENTRY_BYTES = 64;
const PTX_KIND = 1;
const LZ4 = 0x2000;
const ZSTD = 0x8000;
/** The longest string that V8 can hold, rounded down. */
const MAX_PTX_BYTES = 500 * 2 ** 20;

interface Entry {
  readonly kind: number;
  readonly architecture: number;
  readonly flags: number;
  readonly plainSize: number;
  readonly payload: Buffer;
}

function damaged(): UserError {
  return new UserError("The program's device code (its fat binary) is damaged or in an unknown format. Rebuild it.");
}

/** The size of a whole fat binary, from its first `FAT_HEADER_BYTES`. */
export function fatBinarySize(header: Buffer): number {
  if (header.length < FAT_HEADER_BYTES || header.readUInt32LE(0) !== MAGIC) throw damaged();
  const size = FAT_HEADER_BYTES + Number(header.readBigUInt64LE(8));
  if (size > MAX_FAT_BYTES) throw damaged();
  return size;
}

function* entriesOf(binary: Buffer): Generator<Entry> {
  const size = fatBinarySize(binary);
  if (size > binary.length) throw damaged();
  for (let offset = FAT_HEADER_BYTES; offset < size;) {
    if (offset + ENTRY_BYTES > size) throw damaged();
    const start = offset + binary.readUInt32LE(offset + 4);
    const end = start + Number(binary.readBigUInt64LE(offset + 8));
    if (start < offset + ENTRY_BYTES || end > size) throw damaged();
    const flags = binary.readUInt32LE(offset + 40);
    yield {
      kind: binary.readUInt16LE(offset),
      architecture: binary.readUInt32LE(offset + 28),
      flags,
      plainSize: Number(binary.readBigUInt64LE(offset + 56)),
      payload: binary.subarray(start, flags & (LZ4 | ZSTD) ? start + binary.readUInt32LE(offset + 16) : end),
    };
    offset = end;
  }
}

function unpack({ flags, payload, plainSize }: Entry): Buffer {
  if (!(flags & (LZ4 | ZSTD))) return payload;
  if (plainSize > MAX_PTX_BYTES) throw damaged();
  try {
    const plain = Buffer.alloc(plainSize);
    if (flags & ZSTD) decompress(payload, plain);
    else if (decompressBlock(payload, plain, 0, payload.length, 0) !== plainSize) throw damaged();
    return plain;
  } catch {
    throw damaged();
  }
}

/** The PTX that our device would pick: the newest that it can run, or else the oldest there is. */
export function ptxOf(binary: Buffer): string | undefined {
  const [major, minor] = LIMITS.computeCapability;
  const entries = [...entriesOf(binary)].filter(({ kind }) => kind === PTX_KIND);
  entries.sort((a, b) => a.architecture - b.architecture);
  const entry = entries.findLast(({ architecture }) => architecture <= major * 10 + minor) ?? entries[0];
  if (!entry) return undefined;
  const text = unpack(entry);
  const end = text.indexOf(0);
  return text.toString('utf8', 0, end < 0 ? text.length : end);
}
