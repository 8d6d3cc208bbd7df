import { mostSlots } from '../../jit/analysis/listing';
import type { Compiler } from '../../jit/compiler';
import { PC_STEP, REGION_SHIFT } from '../../jit/state';
import type { Body, Instruction } from '../../ptx/syntax';
import type { DeviceFunction } from './device-function';

const REGION_PCS = 1 << REGION_SHIFT;

export interface CodePlace {
  readonly function: DeviceFunction;
  readonly instruction: Instruction;
  /** In `body.instructions`. The `ret` that ends every function is one past the last. */
  readonly index: number;
  /** A jump or return that we added. A debugger does not stop on it. */
  readonly synthetic: boolean;
}

/** Gives each function its pcs as it is loaded, so that they are the same whatever runs or is looked at. */
export class CodeSpace {
  /** By region. No function has pc 0, which is the null pointer. */
  private readonly owners: (DeviceFunction | undefined)[] = [undefined];

  constructor(private readonly compiler: Compiler) {}

  add(body: Body, create: (entry: number) => DeviceFunction): DeviceFunction {
    const created = create(this.owners.length << REGION_SHIFT);
    for (let pcs = PC_STEP * mostSlots(body); pcs > 0; pcs -= REGION_PCS) this.owners.push(created);
    return created;
  }

  /** To call when functions have been added. */
  reserve(): void {
    this.compiler.reserve(this.owners.length << REGION_SHIFT);
  }

  functionAt(pc: number): DeviceFunction | undefined {
    return this.owners[Math.floor(pc / REGION_PCS)];
  }

  locate(pc: number): CodePlace {
    const owner = this.functionAt(pc);
    const slot = owner?.listing.slots[Math.floor((pc - owner.entry) / PC_STEP)];
    if (!slot) throw new RangeError(`there is no instruction at pc ${pc}`);
    const { index, synthetic } = slot;
    return { function: owner, instruction: owner.ptx.body.instructions[index] ?? slot.instruction, index, synthetic };
  }
}
