import type { Compiler } from '../../jit/compiler';
import type { Warp } from '../threads/warp';

/** Called when lanes arrive, before the instruction. Returns those to stop for, or 0 to run on at little cost. */
export type Trap = (warp: Warp, lanes: number) => number;

/** A trap is compiled into the code, so code without one pays nothing. */
export class Traps {
  private readonly traps = new Map<number, Trap>();

  constructor(private readonly compiler: Compiler) {}

  set(pc: number, trap: Trap): void {
    if (!this.traps.has(pc)) this.compiler.invalidate(pc);
    this.traps.set(pc, trap);
  }

  delete(pc: number): void {
    if (this.traps.delete(pc)) this.compiler.invalidate(pc);
  }

  has(pc: number): boolean {
    return this.traps.has(pc);
  }

  /** @internal */
  fire(pc: number, warp: Warp, lanes: number): number {
    return this.traps.get(pc)?.(warp, lanes) ?? 0;
  }
}
