import { ALL_LANES } from '../../isa/lanes';
import { madeSpecialValue } from '../../isa/special-values';
import type { Instruction } from '../../ptx/syntax';
import { eachQuad, lanesIn } from '../lane-loops';
import type { AccessForm } from '../routines/access-routine';
import type { RotaChecks } from '../routines/rota';
import { ROW, STATE } from '../state';
import { brIf, load, loop, memory, op, splat, when, type Code } from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';
import type { RegionEmitter } from './region-emitter';
import { isTainted, type ShadowCode } from './shadow-code';

/** What generated code calls when checks are on. Each returns zero, or the exit to take before the instruction. */
export interface CheckHooks {
  /** The function of `(lanes, pc, displacement, place)` that checks an access once its addresses are known. */
  accessCheck(form: AccessForm): Callable;
  /** The lanes in `STATE.undefinedLanes` are about to use an undefined value. */
  readonly undefinedUse: (pc: number) => number;
  /** Before a fence, or an instruction that groups or awaits asynchronous copies. */
  readonly fence: (lanes: number, pc: number) => number;
  /** The function of `(lanes, pc)` for lanes that have come into step. */
  readonly syncWarp: Callable;
  /** The function of `(warp, lanes)` that moves undefined bits as a shuffle has moved values. */
  readonly shuffle: Callable;
  readonly rota: RotaChecks;
}

/** The parts of a region's compilation that exist only when checks are on. */
export interface Checking {
  readonly hooks: CheckHooks;
  readonly shadows: ShadowCode;
  readonly fill: Callable;
}

const FENCES = /^(?:fence|membar|cp\.async\.(?:commit|wait|mbarrier))/;
/** The whole warp makes a matrix access as one, so its lanes are in step before it as well as after. */
const MATRIX_ACCESSES = /^(?:wmma\.(?:load|store)|ldmatrix)/;

/** The function of `(address, end, value)` that sets the running lanes of some rows to all zeros or all ones. */
export function fillRoutine(heap: WebAssembly.Memory): Callable {
  const wasm = new WasmFunction(3);
  const [address, end, value] = wasm.parameters;
  const column = wasm.local();
  const cell = op('i32.add', address, column);
  const filled = op('v128.bitselect', splat(value), memory('v128.load', 0, cell), lanesIn(load(STATE.lanes), column));
  return wasm.instantiate('fill', heap, [
    when(op('i32.eq', load(STATE.lanes), ALL_LANES), [
      op('memory.fill', address, value, op('i32.sub', end, address)),
      op('return', 0),
    ]),
    loop((again) => [
      eachQuad(column, memory('v128.store', 0, cell, filled)),
      brIf(again, op('i32.lt_u', address.tee(op('i32.add', address, ROW)), end)),
    ]),
    0,
  ]);
}

/** A new frame's variables are unwritten. */
export function checkEntry({ region: { checking, locals, code, nesting }, block, checkedUse }: RegionEmitter): void {
  if (!checking || !checkedUse || code !== nesting.host) return;
  const { frame } = code;
  const fill = (plane: number, offset: number, size: number, value: number): Code => {
    const rowAt = (byte: number): Code =>
      op('i32.add', op('i32.add', locals.bases.local, ROW * Math.ceil(byte / 4)), op('i32.mul', locals.plane, plane));
    return size > 0 ? op('drop', locals.wasm.call(checking.fill, [rowAt(offset), rowAt(offset + size), value])) : [];
  };
  for (const variable of checkedUse.tracked) {
    const offset = frame.variableOffsets.get(variable)!;
    block.add([fill(1, offset, variable.size, -1), when(isTainted(locals), fill(2, offset, variable.size, 0))]);
  }
  // A caller that holds nothing undefined has not kept the shadows of its arguments.
  if (checkedUse.exposesParameters)
    block.add(when(op('i32.eqz', isTainted(locals)), fill(1, frame.localBytes, frame.argumentBytes, 0)));
}

export function checkBefore(emitter: RegionEmitter, instruction: Instruction): void {
  const { region, block, pc } = emitter;
  const { checking, specialValue, locals } = region;
  const made = specialValue && madeSpecialValue(instruction, emitter);
  const ordering = FENCES.test(instruction.opcode) ? 'fence' : MATRIX_ACCESSES.test(instruction.opcode) && 'syncWarp';
  const hook = made ? specialValue : ordering && checking?.hooks[ordering];
  if (!hook) return;
  const lanes = block.ballot(emitter.guard().and(made ?? -1));
  block.add(when(lanes, emitter.interruptIf(locals.wasm.call(hook, [lanes, pc]))));
}
