import type { Launch } from '../../emulator/index';
import { displayName, type Debugger, type RunTracer } from '../engine/index';
import type * as api from './api';

type Program = NonNullable<Debugger['program']>;

function toKernelEvent({ kernel, shape }: Launch): api.KernelEvent {
  return { name: displayName(kernel.name), grid: [...shape.grid], block: [...shape.block] };
}

/** It has `instruction` and `access` only if the user's does, since they make the device run a step at a time. */
export function toRunTracer(tracer: api.Tracer, program: Program, guarded: (call: () => void) => void): RunTracer {
  const places = new Map<number, { opcode: string; file?: string; line?: number }>();
  const placeOf = (pc: number): { opcode: string; file?: string; line?: number } => {
    let place = places.get(pc);
    if (!place) {
      const source = program.symbols.lineAt(pc);
      place = { opcode: program.device.locate(pc).instruction.opcode, file: source?.path, line: source?.line };
      places.set(pc, place);
    }
    return place;
  };
  const instruction: RunTracer['instruction'] = (warp, pc, lanes) => {
    const { opcode, file, line } = placeOf(pc);
    guarded(() =>
      tracer.instruction?.({ opcode, file, line, block: warp.block.index, warp: warp.index, lanes: lanes >>> 0 }),
    );
  };
  const access: RunTracer['access'] = (warp, pc, accesses) => {
    const { file, line } = placeOf(pc);
    for (const { lane, address, size, read, write } of accesses) {
      const space = warp.objectAt(lane, address)?.space ?? 'unknown';
      const thread = warp.threadIndex(lane);
      guarded(() =>
        tracer.access?.({ file, line, block: warp.block.index, thread, space, address, size, read, write }),
      );
    }
  };
  return {
    launchStarted: (launch) => guarded(() => tracer.kernelStart?.(toKernelEvent(launch))),
    launchEnded: (launch) => guarded(() => tracer.kernelEnd?.(toKernelEvent(launch))),
    instruction: tracer.instruction && instruction,
    access: tracer.access && access,
  };
}
