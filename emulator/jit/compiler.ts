import { Analyses } from './analysis/analyses';
import type { FunctionCode } from './analysis/function-code';
import { notNested } from './analysis/inlining';
import { REGION_SLOTS } from './analysis/register-use';
import { Block } from './region/block';
import { ControlFlow } from './region/control-flow';
import type { Footprints, Touch } from './region/footprint';
import { fillRoutine, type CheckHooks, type Checking } from './region/instrumentation';
import { Locals } from './region/locals';
import { RegionEmitter } from './region/region-emitter';
import { ShadowCode, ShadowCompiler } from './region/shadow-code';
import { AccessRoutine, type AccessForm, type Keeping, type Resolver } from './routines/access-routine';
import { Dispatcher } from './routines/dispatcher';
import { Exchanges } from './routines/exchanges';
import { blockStarter } from './routines/rota';
import type { TextureRuntime } from './routines/texture-site';
import { EXIT, PC_STEP, REGION_SHIFT, STATE, VARIANT, VARIANTS, WARP } from './state';
import { load, op, store, when, type Code } from './wasm/code';
import { WasmFunction, type Callable } from './wasm/function';

/** What generated code needs of the machine. */
export interface Runtime {
  readonly memory: WebAssembly.Memory;
  /** Whether every register is stored, for a debugger to see. */
  readonly inspectable: boolean;
  readonly resolve: Resolver;
  readonly textures: TextureRuntime;
  /** Nothing if history is off. */
  readonly keeping: Keeping | undefined;
  /** Nothing if checks are off. */
  readonly checks: CheckHooks | undefined;
  /** See `RegionContext`. */
  specialValue(): Callable | undefined;
  /** Fills in `ARRAY_ADDRESSES`. */
  bindArrays(code: FunctionCode): void;
  functionAt(pc: number): FunctionCode;
  /** Nothing if no register or variable of the function is watched. */
  watchedIn(code: FunctionCode): ((touch: Touch) => boolean) | undefined;
  hasTrap(pc: number): boolean;
  /** Called when lanes arrive at a trap. Returns zero to let them run on. */
  readonly trap: (pc: number) => number;
}

const indexOf = (pc: number, variant: number): number => VARIANTS * (pc >> REGION_SHIFT) + variant;

/** Compiles regions when they are first needed, and runs them. */
export class Compiler {
  readonly analyses: Analyses;
  readonly exchanges: Exchanges;
  /** See `blockStarter`. */
  readonly startBlock: Callable;
  private readonly dispatch: Callable;
  private readonly table = new WebAssembly.Table({ element: 'anyfunc', initial: 0 });
  private readonly missing: Callable;
  private readonly routines = new Map<string, Callable>();
  private shadowing: { readonly compiler: ShadowCompiler; readonly fill: Callable } | undefined;

  constructor(private readonly runtime: Runtime) {
    this.analyses = new Analyses(runtime.inspectable);
    this.exchanges = new Exchanges(runtime.memory);
    const stub = new WasmFunction(1);
    this.missing = stub.instantiate('missing', runtime.memory, [
      store(STATE.variant, stub.parameters[0]),
      EXIT.missing,
    ]);
    this.startBlock = blockStarter(runtime.memory, runtime.checks !== undefined);
    this.dispatch = new Dispatcher().instantiate(runtime.memory, this.table, this.startBlock, runtime.checks?.rota);
  }

  /** Makes room for every pc below this one. */
  reserve(end: number): void {
    const length = VARIANTS * Math.ceil(end / 2 ** REGION_SHIFT);
    if (length > this.table.length) this.table.grow(length - this.table.length, this.missing);
  }

  /** After a trap or probe has come or gone. Stepping code has none: the scheduler looks between instructions. */
  invalidate(start: number, end = start + 1): void {
    for (let pc = start; pc < end; pc += 2 ** REGION_SHIFT) {
      for (const variant of [VARIANT.full, VARIANT.masked]) this.table.set(indexOf(pc, variant), this.missing);
    }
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

  /** Compiles the stepping code for a pc if it has none, which also records its footprints. */
  prepareStep(pc: number): void {
    if (this.table.get(indexOf(pc, VARIANT.stepping)) === this.missing) this.compile(pc, VARIANT.stepping);
  }

  private compile(pc: number, variant: number): void {
    const { runtime } = this;
    const code = runtime.functionAt(pc);
    const base = (pc >> REGION_SHIFT) << REGION_SHIFT;
    const stepping = variant === VARIANT.stepping;
    const probes = stepping ? undefined : this.probes(code, base, variant);
    const addStops = (emitter: RegionEmitter, at: number): void => {
      const { wasm, bases } = emitter.region.locals;
      if (probes?.has(at)) emitter.interrupt(EXIT.between, load(WARP.probed, bases.warp), at);
      if (!stepping && runtime.hasTrap(at)) emitter.interrupt(EXIT.trap, wasm.call(runtime.trap, [at]), at);
    };
    const { region, blocks } = this.translate(code, base, variant, stepping ? code.footprints : undefined, addStops);
    const title = `${(base - code.entry) / PC_STEP}.${variant} ${code.ptx.name}`;
    this.table.set(
      indexOf(pc, variant),
      region.locals.wasm.instantiate(title, runtime.memory, [
        this.bindArrays(code, region.locals),
        region.flow.assemble(blocks),
      ]),
    );
  }

  /** The pcs that touch a watched register or variable. Fused code cannot tell, so a watched warp steps from there. */
  private probes(code: FunctionCode, base: number, variant: number): Set<number> | undefined {
    const isWatched = this.runtime.watchedIn(code);
    if (!isWatched) return undefined;
    const footprints: Footprints = new Map();
    this.translate(code, base, variant, footprints, () => {});
    return new Set([...footprints].flatMap(([pc, touches]) => (touches.some(isWatched) ? [pc] : [])));
  }

  private translate(
    code: FunctionCode,
    base: number,
    variant: number,
    footprints: Footprints | undefined,
    addStops: (emitter: RegionEmitter, pc: number) => void,
  ): RegionEmitter {
    const { textures } = this.runtime;
    const { analyses, exchanges } = this;
    const { slots, leaders } = code.listing;
    const first = (base - code.entry) / PC_STEP;
    const stepping = variant === VARIANT.stepping;
    const masked = variant !== VARIANT.full;
    const locals = new Locals();
    const flow = new ControlFlow(locals, base, code.entry + PC_STEP * slots.length, masked);
    const routine = (form: AccessForm): Callable => this.routine(form, stepping);
    const [checking, specialValue] = [this.checking(masked), this.runtime.specialValue()];
    const emitter = new RegionEmitter(
      {
        code,
        locals,
        flow,
        analyses,
        nesting: notNested(code),
        footprints,
        textures,
        exchanges,
        checking,
        specialValue,
        routine,
      },
      new Block(base, locals, masked, checking?.shadows),
      addStops,
    );
    if (first === 0) emitter.enter();
    const own = slots.slice(first, first + REGION_SLOTS);
    own.forEach((slot, i) => {
      const at = base + PC_STEP * i;
      if (i > 0 && (stepping || leaders.has(first + i))) {
        emitter.endBlock(at);
        emitter.startBlock(at);
      }
      emitter.emit(slot, at);
    });
    emitter.endBlock(base + PC_STEP * own.length);
    return emitter;
  }

  private checking(masked: boolean): Checking | undefined {
    const { checks: hooks, memory } = this.runtime;
    if (!hooks) return undefined;
    this.shadowing ??= { compiler: new ShadowCompiler(memory), fill: fillRoutine(memory) };
    return {
      hooks,
      shadows: new ShadowCode(this.shadowing.compiler, masked),
      fill: this.shadowing.fill,
    };
  }

  private bindArrays(code: FunctionCode, { wasm }: Locals): Code {
    if (code.arrays.size === 0) return [];
    const stale = op(
      'i32.or',
      op('i32.ne', load(STATE.arraysOwner), code.entry),
      op('i32.ne', load(STATE.arraysStack), load(STATE.stack)),
    );
    return when(
      stale,
      op(
        'drop',
        wasm.call(() => (this.runtime.bindArrays(code), 0), []),
      ),
    );
  }

  /** After a change to what all code must do. */
  invalidateAll(): void {
    for (let index = 0; index < this.table.length; index++) this.table.set(index, this.missing);
  }

  private routine(form: AccessForm, stepping: boolean): Callable {
    const key = [...Object.values(form), stepping].join();
    const { memory, resolve, checks } = this.runtime;
    if (!this.routines.has(key))
      this.routines.set(
        key,
        new AccessRoutine(form, checks?.accessCheck(form), this.runtime.keeping, this.runtime.inspectable).instantiate(
          memory,
          resolve,
          stepping,
        ),
      );
    return this.routines.get(key)!;
  }
}
