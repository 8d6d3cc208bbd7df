import { lanesOf, lowestLane } from '../isa/lanes';
import {
  PLACEMENT,
  TEXTURE_RESULTS,
  type Texture,
  type TextureMode,
  type TextureOperation,
} from '../isa/texture/model';
import type { RegionContext } from './data-emitter';
import { ROW, TEXTURE } from './state';
import { placementCell, TextureRoutine } from './texture-routine';
import { memory, op, splat } from './wasm/code';
import { WasmFunction, type Callable } from './wasm/function';

/** What texture and surface instructions need of the machine. */
export interface TextureRuntime {
  readonly heap: { readonly memory: WebAssembly.Memory; readonly words: Int32Array };
  /** The object, or what is wrong with the handle. Equal modes are one and the same. */
  find(low: number, high: number, wanted: TextureOperation['on']): Texture | string;
  /** Records a fault in some lanes. Returns the exit to take, or zero to go on. */
  reject(lanes: number, pc: number, explain: () => string): number;
}

const HANDLE = TEXTURE.handle / 4;
const HANDLE_HIGH = TEXTURE.handleHigh / 4;

const comparers = new WeakMap<WebAssembly.Memory, Callable>();

/** The function from the two words of a handle to the lanes that have it. In JavaScript it would take as long as a fetch. */
function comparerFor(heap: WebAssembly.Memory): Callable {
  if (comparers.has(heap)) return comparers.get(heap)!;
  const wasm = new WasmFunction(2);
  const quads = Array.from({ length: 8 }, (_, quad) => {
    const equal = [TEXTURE.handle, TEXTURE.handleHigh].map((start, i) =>
      op('i32x4.eq', memory('v128.load', start + 16 * quad, 0), splat(wasm.parameters[i])),
    );
    return op('i32.shl', op('i32x4.bitmask', op('v128.and', equal)), 4 * quad);
  });
  const lanes = quads.reduce((a, b) => op('i32.or', a, b));
  comparers.set(heap, wasm.instantiate('handles', heap, lanes));
  return comparers.get(heap)!;
}

/** One texture or surface instruction. It serves the lanes of each object with code compiled for that object's mode. */
export class TextureSite {
  private readonly routines = new Map<TextureMode, Callable>();
  private readonly lanesWith: Callable;
  private texture!: Texture;

  constructor(
    private readonly region: RegionContext,
    private readonly pc: number,
    private readonly operation: TextureOperation,
    private readonly operandCount: number,
  ) {
    this.lanesWith = comparerFor(region.textures.heap.memory);
  }

  /** For generated code. Returns an exit or zero. */
  readonly run = (lanes: number): number => {
    const { textures } = this.region;
    const { words } = textures.heap;
    for (let rest = lanes; rest;) {
      const first = lowestLane(rest);
      const low = words[HANDLE + first];
      const high = words[HANDLE_HIGH + first];
      const same = this.lanesWith(low, high);
      const found = textures.find(low, high, this.operation.on);
      const status = typeof found === 'string' ? this.refuse(same & rest, found) : this.serve(same & rest, found);
      if (status) return status;
      rest &= ~same;
    }
    return 0;
  };

  private serve(lanes: number, texture: Texture): number {
    const { words } = this.region.textures.heap;
    const start = placementCell(0) / 4;
    for (let i = 0; i < PLACEMENT.length; i++) words[start + i] = texture[PLACEMENT[i]];
    words[start + PLACEMENT.length] = texture.address / 2 ** 32;
    words[TEXTURE.lanes / 4] = lanes;
    this.texture = texture;
    return (this.routines.get(texture.mode) ?? this.compile(texture.mode))(lanes);
  }

  private refuse(lanes: number, problem: string): number {
    const { textures } = this.region;
    for (const lane of lanesOf(lanes))
      for (let i = 0; i < TEXTURE_RESULTS; i++) textures.heap.words[(TEXTURE.results + ROW * i) / 4 + lane] = 0;
    return textures.reject(lanes, this.pc, () => problem);
  }

  private compile(mode: TextureMode): Callable {
    const { region, pc, operandCount } = this;
    const { textures } = region;
    const operandsOf = (lane: number): number[] =>
      Array.from({ length: operandCount }, (_, i) => textures.heap.words[(TEXTURE.operands + ROW * i) / 4 + lane]);
    const routine = new TextureRoutine(region, pc, mode, operandCount, (lanes, explain) =>
      textures.reject(lanes, pc, () => explain(operandsOf(lowestLane(lanes)), this.texture)),
    ).compile(this.operation, textures.heap.memory);
    this.routines.set(mode, routine);
    return routine;
  }
}
