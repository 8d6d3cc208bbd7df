import { ALL_LANES, lanesOf, lowestLane } from '../../isa/lanes';
import { TEXTURE_RESULTS, type Texture, type TextureMode, type TextureOperation } from '../../isa/texture/model';
import type { RegionContext } from '../region/data-emitter';
import { ROW, TEXTURE } from '../state';
import { op, when } from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';
import { MISSED, MODE_SLOTS, type TextureCache } from './texture-cache';
import { TextureRoutine } from './texture-routine';

/** What texture and surface instructions need of the machine. */
export interface TextureRuntime {
  readonly heap: { readonly memory: WebAssembly.Memory; readonly words: Int32Array };
  cache(): TextureCache;
  /** The object, or what is wrong with the handle. Equal modes are one and the same. */
  find(low: number, high: number, wanted: TextureOperation['on']): Texture | string;
  /** Records a fault in some lanes. Returns the exit to take, or zero to go on. */
  reject(lanes: number, pc: number, explain: () => string): number;
}

/** One texture or surface instruction. It serves the lanes of each object with code compiled for that object's mode. */
export class TextureSite {
  /** For generated code: the function of the lanes that returns an exit or zero. */
  readonly run: Callable;
  /** For the whole warp, and for some lanes. */
  private readonly routines = [0, 1].map(() => new Map<TextureMode, Callable>());
  private readonly cache: TextureCache;
  private readonly table: WebAssembly.Table;

  constructor(
    private readonly region: RegionContext,
    private readonly pc: number,
    private readonly operation: TextureOperation,
    private readonly operandCount: number,
  ) {
    this.cache = region.textures.cache();
    this.table = new WebAssembly.Table({ element: 'anyfunc', initial: 2 * MODE_SLOTS }, this.cache.missing);
    const wasm = new WasmFunction(1);
    const [[lanes], status] = [wasm.parameters, wasm.local()];
    const index = op(
      'i32.add',
      op('i32.shl', wasm.call(this.cache.select, [lanes]), 1),
      op('i32.ne', lanes, ALL_LANES),
    );
    this.run = wasm.instantiate(`site ${pc}`, region.textures.heap.memory, [
      when(op('i32.eqz', lanes), op('return', 0)),
      status.set([lanes, wasm.callIndirect(this.table, index)]),
      when(op('i32.eq', status, MISSED), status.set(wasm.call((all) => this.byObject(all), [lanes]))),
      status,
    ]);
  }

  private byObject(lanes: number): number {
    for (let rest = lanes; rest;) {
      const [low, high] = this.handleOf(rest);
      const same = this.cache.lanesWith(low, high) & rest;
      const found = this.region.textures.find(low, high, this.operation.on);
      const status = typeof found === 'string' ? this.refuse(same, found) : this.serve(same, low, found);
      if (status) return status;
      rest &= ~same;
    }
    return 0;
  }

  private serve(lanes: number, handle: number, texture: Texture): number {
    const slot = this.cache.remember(handle, texture);
    this.cache.select(lanes);
    const partial = Number(lanes !== ALL_LANES);
    let routine = this.routines[partial].get(texture.mode);
    if (!routine) {
      routine = this.compile(texture.mode, partial === 1);
      this.routines[partial].set(texture.mode, routine);
      if (slot) this.table.set(2 * slot + partial, routine);
    }
    return routine(lanes);
  }

  private refuse(lanes: number, problem: string): number {
    const { textures } = this.region;
    for (const lane of lanesOf(lanes))
      for (let i = 0; i < TEXTURE_RESULTS; i++) textures.heap.words[(TEXTURE.results + ROW * i) / 4 + lane] = 0;
    return textures.reject(lanes, this.pc, () => problem);
  }

  private compile(mode: TextureMode, masked: boolean): Callable {
    const { region, pc, operandCount, operation } = this;
    const { textures } = region;
    return new TextureRoutine(region, pc, mode, masked, operandCount, (lanes, explain) =>
      textures.reject(lanes, pc, () => {
        const [low, high] = this.handleOf(lanes);
        return explain(
          this.column(TEXTURE.operands, operandCount, lanes),
          textures.find(low, high, operation.on) as Texture,
        );
      }),
    ).compile(operation, textures.heap.memory);
  }

  private handleOf(lanes: number): number[] {
    return this.column(TEXTURE.handle, 2, lanes);
  }

  /** The words that the first of some lanes has in neighbouring rows. */
  private column(start: number, rows: number, lanes: number): number[] {
    const { words } = this.region.textures.heap;
    return Array.from({ length: rows }, (_, i) => words[(start + ROW * i) / 4 + lowestLane(lanes)]);
  }
}
