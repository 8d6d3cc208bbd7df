import { readFileSync } from 'node:fs';

/** The bundler replaces this file with one that holds the bytes. */
export function demanglerBinary(): Uint8Array<ArrayBuffer> {
  return readFileSync(require.resolve('gecko-profiler-demangle/index_bg.wasm'));
}
