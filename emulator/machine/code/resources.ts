import type { StackSize } from '../../jit/analysis/inlining';
import type { PlacedVariable } from '../memory/shared-memory';
import type { DeviceFunction } from './device-function';
import type { Module } from './module';

/** What a kernel needs, with all that it can call. */
export interface Resources {
  readonly shared: readonly PlacedVariable[];
  /** For its deepest chain of calls in which no function comes twice. */
  readonly stack: StackSize;
  readonly recursive: boolean;
  /** Whether it can reach a function that the machine or the host provides, such as `vprintf`. */
  readonly callsSystem: boolean;
}

/** A chain of calls this long is treated as a recursion, which spares our own stack. */
const LONGEST_CHAIN = 500;

function addressTaken(module: Module): DeviceFunction[] {
  const names = new Set<string>();
  for (const { declaration } of module.variables.values()) {
    for (const { symbol } of declaration.initial?.relocations ?? []) names.add(symbol);
  }
  for (const { ptx } of module.functions.values()) {
    for (const { opcode, operands } of ptx.body.instructions) {
      if (operands[1]?.kind === 'function' && !opcode.startsWith('call')) names.add(operands[1].name);
    }
  }
  return [...names].flatMap((name) => module.functionNamed(name) ?? []);
}

export function resourcesOf(kernel: DeviceFunction): Resources {
  let indirect: DeviceFunction[] | undefined;
  const callees = new Map<DeviceFunction, DeviceFunction[]>([[kernel, []]]);
  const shared = new Set<PlacedVariable>();
  let callsSystem = false;
  for (const [caller, called] of callees) {
    const { module } = caller;
    const { references, variables } = caller.ptx.body;
    const named = [...references].flatMap((name) => module.ptx.variables.get(name) ?? []);
    for (const variable of [...named, ...variables]) {
      const placed = variable.space === 'shared' && module.placementOf(variable);
      if (placed) shared.add(placed);
    }
    callsSystem ||= [...references].some((name) => module.isSystemCall(name));
    const direct = [...references].flatMap((name) => module.functionNamed(name) ?? []);
    for (const callee of caller.frame.callsIndirectly
      ? [...direct, ...(indirect ??= module.linked.flatMap(addressTaken))]
      : direct) {
      if (callee.ptx.isKernel) continue;
      called.push(callee);
      if (!callees.has(callee)) callees.set(callee, []);
    }
  }

  let recursive = false;
  const sizes = new Map<DeviceFunction, StackSize | undefined>();
  const measure = (caller: DeviceFunction, depth: number): StackSize => {
    if (sizes.get(caller)) return sizes.get(caller)!;
    if (sizes.has(caller) || depth > LONGEST_CHAIN) {
      recursive = true;
      return { registerBytes: 0, localBytes: 0, depth: 0 };
    }
    sizes.set(caller, undefined);
    const below = callees.get(caller)!.map((callee) => measure(callee, depth + 1));
    const most = (field: keyof StackSize): number => below.reduce((best, size) => Math.max(best, size[field]), 0);
    const { registerBytes, localBytes } = caller.frame;
    sizes.set(caller, {
      registerBytes: registerBytes + most('registerBytes'),
      localBytes: localBytes + most('localBytes'),
      depth: 1 + most('depth'),
    });
    return sizes.get(caller)!;
  };
  return { shared: [...shared], stack: measure(kernel, 0), recursive, callsSystem };
}
