import { toGeneric } from '../../isa/address-map';
import { wordsOf } from '../../jit/analysis/frame-layout';
import { PARAMETERS, ROW, WARP } from '../../jit/state';
import type { Register } from '../../ptx/syntax';
import { bitsOf } from '../../ptx/types';
import type { DeviceFunction } from '../code/device-function';
import { inStack, objectSeenBy } from '../memory/thread-memory';
import type { Warp } from './warp';

/** One call that a thread is in. It is good until the launch runs on. */
export class Frame {
  readonly function: DeviceFunction;

  constructor(
    readonly warp: Warp,
    readonly lane: number,
    /** Odd in a caller: it is inside its call instruction. */
    readonly pc: number,
    readonly caller: Frame | undefined,
    /** @internal */
    readonly registers: number,
    /** @internal */
    readonly stack: number,
  ) {
    this.function = warp.machine.code.functionAt(pc)!;
  }

  /** The bits of a register, in this lane or another that is in the same call. A predicate is 0 or 1. */
  register(register: Register, lane = this.lane): bigint {
    const { heap } = this.warp.machine;
    const cell = this.cell(register, lane);
    let bits = 0n;
    for (let i = wordsOf(register) - 1; i >= 0; i--) bits = (bits << 32n) | BigInt(heap.word(cell + ROW * i) >>> 0);
    return BigInt.asUintN(bitsOf(register.type), bits);
  }

  /** Its low 32 bits, without the cost of a big integer. */
  registerWord(register: Register, lane = this.lane): number {
    return this.warp.machine.heap.word(this.cell(register, lane));
  }

  /** Whether the checks know that a register holds bits that were never written. */
  isUnwritten(register: Register): boolean {
    const { machine, block } = this.warp;
    if (!machine.checks || this.warp.field(WARP.tainted) === 0) return false;
    const shadow = this.cell(register, this.lane) + block.launch.layout.plane;
    return Array.from({ length: wordsOf(register) }, (_, i) => machine.heap.word(shadow + ROW * i)).some(Boolean);
  }

  /** Refuses a register that holds an address in the frame, because the code does not read those. */
  setRegister(register: Register, bits: bigint): boolean {
    const { heap, compiler, checks, history } = this.warp.machine;
    if (compiler.analyses.invariants(this.function).of(register) || history?.allowEdit() === false) return false;
    const value = register.type === 'pred' ? -BigInt(bits !== 0n) : BigInt.asUintN(bitsOf(register.type), bits);
    for (let i = 0; i < wordsOf(register); i++) {
      if (checks) heap.setWord(this.cell(register, this.lane) + ROW * i + this.warp.block.launch.layout.plane, 0);
      heap.setWord(this.cell(register, this.lane) + ROW * i, Number(BigInt.asIntN(32, value >> BigInt(32 * i))));
    }
    return true;
  }

  /** The generic address of a local variable, a parameter or a variable of the module. */
  addressOf(symbol: string): number | undefined {
    const { frame, parameters, module, ptx } = this.function;
    for (const [{ name }, offset] of frame.variableOffsets)
      if (name === symbol) return toGeneric('local', this.stack + offset);
    const parameter = parameters.find(({ declaration }) => declaration.name === symbol);
    if (parameter) return PARAMETERS.address + parameter.offset;
    const own = ptx.body.variables.find(({ name }) => name === symbol);
    return (own ? module.placementOf(own) : module.variables.get(symbol))?.address;
  }

  /** The address that the program itself has for a byte of this frame. It differs inside an array, which has its own. */
  pointerTo(address: number): number {
    const offset = address - toGeneric('local', this.stack);
    if (offset < 0 || offset >= this.function.frame.localBytes) return address;
    return toGeneric('local', this.warp.block.launch.arrays.addressOf(this.function, this.stack, offset));
  }

  /** The reverse of `pointerTo`, for the arrays of any frame of this thread. Other addresses stay as they are. */
  inStack(address: number): number {
    const object = objectSeenBy(this.warp, this.lane, address);
    return object ? inStack(object, address) : address;
  }

  /** Whether the other frame is a call of the same function, through the same chain of call sites. */
  sameCall(other: Frame): boolean {
    let [a, b] = [this.caller, other.caller];
    while (a && b && a.pc === b.pc) [a, b] = [a.caller, b.caller];
    return this.function === other.function && !a && !b;
  }

  private cell(register: Register, lane: number): number {
    return this.registers + this.function.frame.registerOffsets[register.index] + 4 * lane;
  }
}
