import type { Request } from '../../isa/emitter';
import type { Variable } from '../../ptx/syntax';
import { alignUp } from '../../ptx/types';
import type { Footprints } from '../region/footprint';
import { FrameLayout, type DefinedFunction } from './frame-layout';
import { listingOf, type Listing } from './listing';
import { separateArrays, type LocalArray } from './local-arrays';
import { RegisterUse } from './register-use';

/** What the names in a function stand for. */
export interface Linker {
  /** The alignment of every local frame. */
  readonly frameAlignment: number;
  /** In the variable's own state space. Nothing if no module defines it. */
  addressOf(variable: Variable): number | undefined;
  functionNamed(name: string): FunctionCode | undefined;
  /** Chooses among the orders in which divergent lanes may run. */
  readonly seed: number | undefined;
  localArraysOf(code: FunctionCode): readonly LocalArray[];
  /** Whether the machine itself provides a function of this name. */
  isSystemCall(name: string): boolean;
}

/** A function as the code generator knows it. Most never run, so each analysis waits until it is needed. */
export class FunctionCode {
  /** By pc, what the code that has been compiled asks of the scheduler, and why it refuses to run. */
  readonly requests = new Map<number, Request>();
  readonly refusals = new Map<number, string>();
  /** Filled in as stepping code is compiled. */
  readonly footprints: Footprints = new Map();
  /** Where a kernel's parameters lie in the buffer of a launch. */
  readonly parameters: { readonly declaration: Variable; readonly offset: number }[] = [];
  readonly parameterBytes: number = 0;
  private cachedFrame: FrameLayout | undefined;
  private cachedListing: Listing | undefined;
  private cachedArrays: ReturnType<typeof separateArrays> | undefined;
  private cachedUse: RegisterUse | undefined;

  constructor(
    readonly ptx: DefinedFunction,
    /** The first pc, which is also the function's address. */
    readonly entry: number,
    readonly linker: Linker,
  ) {
    for (const declaration of ptx.isKernel ? (ptx.parameters as Variable[]) : []) {
      const offset = alignUp(this.parameterBytes, declaration.alignment);
      this.parameters.push({ declaration, offset });
      this.parameterBytes = offset + declaration.size;
    }
  }

  get frame(): FrameLayout {
    return (this.cachedFrame ??= new FrameLayout(this.ptx, this.linker.frameAlignment));
  }

  get listing(): Listing {
    return (this.cachedListing ??= listingOf({ ...this.ptx.body, instructions: this.separated[0] }, this.linker.seed));
  }

  /** The local arrays that have addresses of their own, with their offsets in the frame. */
  get arrays(): ReadonlyMap<Variable, number> {
    return this.separated[1];
  }

  private get separated(): ReturnType<typeof separateArrays> {
    return (this.cachedArrays ??= separateArrays(this.ptx.body, this.frame.variableOffsets, () =>
      this.linker.localArraysOf(this),
    ));
  }

  get registerUse(): RegisterUse {
    return (this.cachedUse ??= new RegisterUse(this.ptx, this.listing));
  }
}
