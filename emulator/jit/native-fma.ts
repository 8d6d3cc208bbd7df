import { setFlagsFromString } from 'node:v8';
import { op, opWith, splat } from './wasm/code';
import { WasmFunction } from './wasm/function';

/** The bits of f32 values for which `A * A + C` is 2 ** -24 if the product is not rounded, and otherwise zero. */
const A = 0x3f800800;
const C = 0xbf801000;
const FUSED = 0x33800000;

function probe(): boolean | undefined {
  const wasm = new WasmFunction(2);
  const [a, c] = wasm.parameters.map(splat);
  const body = opWith('i32x4.extract_lane', [0], op('f32x4.relaxed_madd', a, a, c));
  try {
    return wasm.instantiate('probe', new WebAssembly.Memory({ initial: 0 }), body)(A, C) === FUSED;
  } catch (error) {
    if (error instanceof WebAssembly.CompileError) return undefined;
    throw error;
  }
}

let known: boolean | undefined;

/** Whether relaxed SIMD has a multiply-add that rounds once on this processor. */
export function hasNativeFma(): boolean {
  known ??= probe();
  if (known === undefined) {
    // Node 20 keeps it behind a flag, which later versions reject.
    setFlagsFromString('--experimental-wasm-relaxed-simd');
    known = probe() ?? false;
  }
  return known;
}
