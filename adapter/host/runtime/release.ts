import type { Arguments, Call, Parameters } from './call';
import { call } from './call';
import type { Context } from './context';
import type { Caller } from './transport/caller';

export const NEWEST_RUNTIME = 13000;

/** PTX 8.8 came with CUDA 12.9, and 9.0 with 13.0. */
export function runtimeVersion({ loaded }: Context): number {
  if (loaded.length === 0) return NEWEST_RUNTIME;
  const [major, minor] = loaded[0].ptx.version.split('.').map(Number);
  return (major + 4) * 1000 + (major === 8 && minor === 8 ? 9 : major === 8 && minor === 7 ? 8 : minor) * 10;
}

/** One name with other parameters in CUDA 12 than in 13. Each must be an integer or a pointer, and so fill one slot. */
export function byRelease(twelve: Call, thirteen: Call): Call {
  const count = Math.max(...[twelve, thirteen].map(({ parameters }) => Object.keys(parameters).length));
  const slots = Object.fromEntries(Array.from({ length: count }, (_, index) => [`slot${index}`, 'u64' as const]));
  return call(slots, (values, context, caller) => {
    const { parameters, handle } = runtimeVersion(context) < NEWEST_RUNTIME ? twelve : thirteen;
    const named = Object.entries(parameters).map(([name, type], index) => {
      const slot = values[`slot${index}`];
      return [name, Number(type === 'int' ? BigInt.asIntN(32, slot) : slot)];
    });
    return handle(Object.fromEntries(named) as never, context, caller);
  });
}

/** A graph call that gained a parameter for the data of edges: in CUDA 12 under a new name, and in 13 under its own. */
export function withEdgeData<const Before extends Parameters, const After extends Parameters>(
  name: string,
  [before, after]: readonly [Before, After],
  handle: (
    values: Arguments<Before> & Arguments<After> & { readonly edgeData?: number },
    context: Context,
    caller: Caller,
  ) => Promise<void> | void,
): Record<string, Call> {
  const form = (parameters: Parameters): Call => ({ parameters, handle, needsDevice: true });
  const newer = form({ ...before, edgeData: 'pointer', ...after });
  return { [name]: byRelease(form({ ...before, ...after }), newer), [`${name}_v2`]: newer };
}
