import type { DefinedFunction } from '../../jit/analysis/frame-layout';
import { FunctionCode } from '../../jit/analysis/function-code';
import { PC_STEP } from '../../jit/state';
import type { Register } from '../../ptx/syntax';
import { LIMITS } from '../limits';
import { sharedOffsets, type PlacedVariable } from '../memory/shared-memory';
import type { Module } from './module';
import { resourcesOf, type Resources } from './resources';

/** A kernel or a function that a module defines. */
export class DeviceFunction extends FunctionCode {
  private cachedResources: Resources | undefined;
  private cachedSharedBytes: number | undefined;
  private chosenDynamicBytes: number | undefined;

  constructor(
    ptx: DefinedFunction,
    entry: number,
    readonly module: Module,
  ) {
    super(ptx, entry, module);
  }

  get name(): string {
    return this.ptx.name;
  }

  /** @internal */
  get resources(): Resources {
    return (this.cachedResources ??= resourcesOf(this));
  }

  /** All that it can reach. The `extern` ones have size 0. */
  get sharedVariables(): readonly PlacedVariable[] {
    return this.resources.shared;
  }

  get callsSystem(): boolean {
    return this.resources.callsSystem;
  }

  get staticSharedBytes(): number {
    return (this.cachedSharedBytes ??= sharedOffsets(this.sharedVariables).at(-1)!);
  }

  get localBytes(): number {
    return this.resources.stack.localBytes;
  }

  get maxDynamicSharedBytes(): number {
    return this.chosenDynamicBytes ?? LIMITS.sharedBytes - this.staticSharedBytes;
  }

  set maxDynamicSharedBytes(bytes: number) {
    this.chosenDynamicBytes = bytes;
  }

  /** Nothing for an instruction that cannot be reached. The order of pcs is not that of the text. */
  pcOf(instructionIndex: number): number | undefined {
    const slot = this.listing.slotOf[instructionIndex];
    return slot === undefined ? undefined : this.entry + PC_STEP * slot;
  }

  /** False if no path to `pc` writes the register. */
  mayBeSet(register: Register, pc: number): boolean {
    return this.entry + PC_STEP * (this.registerUse.firstSet[register.index] ?? Infinity) <= pc;
  }
}
