import type { WarpAccess } from '../../../emulator/index';
import type { GlobalCounts, SharedCounts } from './counts';

const SECTOR_BYTES = 32;
const BANKS = 32;
const BANK_BYTES = 4;

const units = new Float64Array(32);
const wordsInBank = new Uint8Array(BANKS);

/** Fills `units` with the pieces of some size in which the lanes' addresses lie, each once, and counts them. */
function distinct(addresses: Float64Array, lanes: number, bytes: number): number {
  let count = 0;
  let highest = -Infinity;
  for (let lane = 0; lane < 32; lane++) {
    if (!((lanes >>> lane) & 1)) continue;
    const unit = Math.floor(addresses[lane] / bytes);
    let earlier = unit > highest ? -1 : count - 1;
    while (earlier >= 0 && units[earlier] !== unit) earlier--;
    if (earlier < 0) units[count++] = unit;
    highest = Math.max(highest, unit);
  }
  return count;
}

/** An access is aligned to its size, so it lies in one sector, and two lanes' bytes are the same or apart. */
export function countGlobal(counts: GlobalCounts, { addresses, lanes, size }: WarpAccess): void {
  counts.requests++;
  counts.sectors += distinct(addresses, lanes, SECTOR_BYTES);
  counts.fewest += Math.ceil((distinct(addresses, lanes, size) * size) / SECTOR_BYTES);
}

/**
 * The banks serve 128 bytes at once: a warp's 4-byte accesses, half a warp's of 8 bytes, or a quarter's of 16. Only
 * lanes that are served together can conflict, and those that want the same word share it.
 */
export function countShared(counts: SharedCounts, { addresses, lanes, size }: WarpAccess): void {
  const width = Math.max(size, BANK_BYTES);
  const together = (BANKS * BANK_BYTES) / width;
  counts.requests++;
  for (let first = 0; first < 32; first += together) {
    const count = distinct(addresses, lanes & ((2 ** together - 1) << first), width);
    // Wide accesses that begin in one bank go on through the same banks, so the first speaks for all.
    wordsInBank.fill(0);
    let ways = 1;
    for (let i = 0; i < count; i++) ways = Math.max(ways, ++wordsInBank[units[i] & (together - 1)]);
    counts.conflicts += ways - 1;
    counts.worst = Math.max(counts.worst, ways);
  }
}
