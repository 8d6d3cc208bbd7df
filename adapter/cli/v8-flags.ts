import { setFlagsFromString } from 'node:v8';

/** Generated loops are short and bounded by fuel, so unrolling and polling them only cost time. */
const ALWAYS = '--no-wasm-loop-unrolling --no-wasm-stack-checks';
/** Inlining deeply takes a quarter of the processor time of a Thrust program. Only a debugger's conditions repay it. */
const WITHOUT_DEBUGGER = '--max-inlined-bytecode-size-cumulative=100';

/** A change of flags makes Node compile its own modules anew, so this waits until they are loaded. */
export function tuneV8(subcommand: string | undefined): void {
  setImmediate(() => setFlagsFromString(subcommand === 'run' ? `${ALWAYS} ${WITHOUT_DEBUGGER}` : ALWAYS));
}
