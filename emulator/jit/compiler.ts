import { AccessRoutine, type AccessForm, type Resolver } from './access-routine';
import { ControlFlow } from './control-flow';
import { Dispatcher } from './dispatcher';
import type { FunctionCode } from './function-code';
import { Invariants } from './invariants';
import { Locals } from './locals';
import { RegionEmitter } from './region-emitter';
import { REGION_SLOTS } from './register-use';
import { EXIT, PC_STEP, REGION_SHIFT, STATE, VARIANT, VARIANTS } from './state';
import { store } from './wasm/code';
import { WasmFunction, type Callable } from './wasm/function';

/** What generated code needs of the machine. */
export interface Runtime {
  readonly memory: WebAssembly.Memory;
  /** Whether every register is stored, for a debugger to see. */
  readonly inspectable: boolean;
  readonly resolve: Resolver;
  functionAt(pc: number): FunctionCode;
  hasTrap(pc: number): boolean;
  /** Called when lanes arrive at a trap. Returns zero to let them run on. */
  readonly trap: (pc: number) => number;
}

/** Compiles regions when they are first needed, and runs them. */
export class Compiler {
  private readonly dispatch: Callable;
  private readonly table = new WebAssembly.Table({ element: 'anyfunc', initial: 0 });
  private readonly missing: Callable;
  private readonly routines = new Map<string, Callable>();
  private readonly invariants = new Map<FunctionCode, Invariants>();

  constructor(private readonly runtime: Runtime) {
    const stub = new WasmFunction(1);
    this.missing = stub.instantiate('missing', runtime.memory, [
      store(STATE.variant, stub.parameters[0]),
      EXIT.missing,
    ]);
    this.dispatch = new Dispatcher().instantiate(runtime.memory, this.table);
  }

  /** Makes room for every pc below this one. */
  reserve(end: number): void {
    const length = VARIANTS * Math.ceil(end / 2 ** REGION_SHIFT);
    if (length > this.table.length) this.table.grow(length - this.table.length, this.missing);
  }

  /** After a trap has come or gone. Stepping code has none: the scheduler looks for them between instructions. */
  invalidate(pc: number): void {
    for (const variant of [VARIANT.full, VARIANT.masked])
      this.table.set(VARIANTS * (pc >> REGION_SHIFT) + variant, this.missing);
  }

  /** Runs the group in `STATE` until the scheduler is needed, and returns why. */
  run(stepping: boolean): number {
    for (;;) {
      const status = this.dispatch(stepping ? 1 : 0);
      if (status !== EXIT.missing) return status;
      const state = new Int32Array(this.runtime.memory.buffer);
      this.compile(state[STATE.pc / 4], state[STATE.variant / 4]);
    }
  }

  private compile(pc: number, variant: number): void {
    const { runtime } = this;
    const code = runtime.functionAt(pc);
    const { inspectable } = runtime;
    const { slots, leaders } = code.listing;
    const base = (pc >> REGION_SHIFT) << REGION_SHIFT;
    const first = (base - code.entry) / PC_STEP;
    const stepping = variant === VARIANT.stepping;
    const masked = variant !== VARIANT.full;
    const locals = new Locals();
    const flow = new ControlFlow(locals, base, code.entry + PC_STEP * slots.length, masked);
    const routine = (form: AccessForm): Callable => this.routine(form);
    const emitter = new RegionEmitter(
      { code, locals, flow, invariants: this.invariantsOf(code), inspectable, routine },
      base,
      masked,
    );
    if (first === 0) emitter.enter();
    const own = slots.slice(first, first + REGION_SLOTS);
    own.forEach((slot, i) => {
      const at = base + PC_STEP * i;
      if (i > 0 && (stepping || leaders.has(first + i))) {
        emitter.endBlock(at);
        emitter.startBlock(at);
      }
      if (!stepping && runtime.hasTrap(at)) emitter.interrupt(EXIT.trap, locals.wasm.call(runtime.trap, [at]), at);
      emitter.emit(slot, at);
    });
    emitter.endBlock(base + PC_STEP * own.length);
    const region = locals.wasm.instantiate(
      `${first}.${variant} ${code.ptx.name}`,
      runtime.memory,
      flow.assemble(emitter.blocks),
    );
    this.table.set(VARIANTS * (base >> REGION_SHIFT) + variant, region);
  }

  invariantsOf(code: FunctionCode): Invariants {
    if (!this.invariants.has(code)) this.invariants.set(code, new Invariants(code, this.runtime.inspectable));
    return this.invariants.get(code)!;
  }

  private routine(form: AccessForm): Callable {
    const key = Object.values(form).join();
    if (!this.routines.has(key))
      this.routines.set(key, new AccessRoutine(form).instantiate(this.runtime.memory, this.runtime.resolve));
    return this.routines.get(key)!;
  }
}
