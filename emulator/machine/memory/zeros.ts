export const ZERO_CHUNK = 2 ** 16;
const ZEROS = new Uint8Array(ZERO_CHUNK);

/** For at most `ZERO_CHUNK` bytes. */
export const isZero = (chunk: Uint8Array): boolean => Buffer.compare(chunk, ZEROS.subarray(0, chunk.length)) === 0;

/** Leaves alone what is zero already, since a page that is only read takes no memory. Most of a deep stack is. */
export function clearSparse(memory: Uint8Array): void {
  for (let at = 0; at < memory.length; at += ZERO_CHUNK) {
    const chunk = memory.subarray(at, at + ZERO_CHUNK);
    if (!isZero(chunk)) chunk.fill(0);
  }
}
