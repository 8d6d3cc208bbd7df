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
import type { Callable } from './wasm/function';

/** What texture and surface instructions need of the machine. */
export interface TextureRuntime {
  readonly heap: { readonly memory: WebAssembly.Memory; readonly words: Int32Array };
  /** The object, or what is wrong with the handle. Equal modes are one and the same. */
  find(low: number, high: number, wanted: TextureOperation['on']): Texture | string;
  /** Records a fault in some lanes. Returns the exit to take, or zero to go on. */
  reject(lanes: number, pc: number, explain: () => string): number;
}

const HANDLE = TEXTURE.handle / 4;
const HANDLE_HIGH = (TEXTURE.handle + ROW) / 4;

/** One texture or surface instruction. It serves the lanes of each object with code compiled for that object's mode. */
export class TextureSite {
  private readonly routines = new Map<TextureMode, Callable>();
  private texture!: Texture;

  constructor(
    private readonly region: RegionContext,
    private readonly pc: number,
    private readonly operation: TextureOperation,
    private readonly operandCount: number,
  ) {}

  /** For generated code. Returns an exit or zero. */
  readonly run = (lanes: number): number => {
    const { textures } = this.region;
    const { words } = textures.heap;
    for (let rest = lanes; rest;) {
      const first = lowestLane(rest);
      const low = words[HANDLE + first];
      const high = words[HANDLE_HIGH + first];
      let same = 0;
      for (let lane = first; lane < 32; lane++)
        if (words[HANDLE + lane] === low && words[HANDLE_HIGH + lane] === high) same |= 1 << lane;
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
