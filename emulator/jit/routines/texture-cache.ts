import { QUADS } from '../../isa/meeting';
import { PLACEMENT, type Texture, type TextureMode } from '../../isa/texture/model';
import { TEXTURE } from '../state';
import { load, memory, op, splat, store, when, type Code } from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';

/** An entry has an object's placement and the upper word of its address, and then these. */
const ENTRY = { handle: 4 * (PLACEMENT.length + 1), slot: 4 * (PLACEMENT.length + 2), bytes: 32 };
const ENTRIES = 32;
/** The first modes that a device uses each have a slot in every instruction's table. Slot 0 stands for none. */
export const MODE_SLOTS = 32;
/** What a slot returns until its code is compiled. No exit is negative. */
export const MISSED = -1;

const entryOf = (handle: number): number => TEXTURE.cache + ENTRY.bytes * (handle & (ENTRIES - 1));

/** The texture and surface objects that were used last, where generated code can find them. */
export class TextureCache {
  /** The function from the two words of a handle to the lanes that have it. */
  readonly lanesWith: Callable;
  /** The function of some lanes that makes their object the one in use, if they share one that is here. Returns its slot. */
  readonly select: Callable;
  readonly missing: Callable;
  private readonly slots = new Map<TextureMode, number>();

  constructor(private readonly heap: { readonly memory: WebAssembly.Memory; readonly words: Int32Array }) {
    this.lanesWith = this.compileLanesWith();
    this.select = this.compileSelect();
    this.missing = new WasmFunction(1).instantiate('missing texture', heap.memory, MISSED);
  }

  /** Returns the slot of its mode. */
  remember(handle: number, texture: Texture): number {
    if (!this.slots.has(texture.mode) && this.slots.size + 1 < MODE_SLOTS)
      this.slots.set(texture.mode, this.slots.size + 1);
    const slot = this.slots.get(texture.mode) ?? 0;
    const numbers = [...PLACEMENT.map((name) => texture[name]), texture.address / 2 ** 32, handle, slot];
    this.heap.words.set(numbers, entryOf(handle) / 4);
    return slot;
  }

  forget(handle: number): void {
    this.heap.words[(entryOf(handle) + ENTRY.slot) / 4] = 0;
  }

  private compileLanesWith(): Callable {
    const wasm = new WasmFunction(2);
    return wasm.instantiate('handles', this.heap.memory, lanesHolding(wasm.parameters));
  }

  private compileSelect(): Callable {
    const wasm = new WasmFunction(1);
    const [lanes] = wasm.parameters;
    const [handle, entry] = [wasm.local(), wasm.local()];
    const strays = op('i32.and', lanes, op('i32.xor', lanesHolding([handle, 0]), -1));
    return wasm.instantiate('select texture', this.heap.memory, [
      handle.set(load(TEXTURE.handle, op('i32.shl', op('i32.ctz', lanes), 2))),
      entry.set(op('i32.add', op('i32.mul', op('i32.and', handle, ENTRIES - 1), ENTRY.bytes), TEXTURE.cache)),
      when(op('i32.or', strays, op('i32.ne', load(ENTRY.handle, entry), handle)), op('return', 0)),
      [0, 16].map((offset) => memory('v128.store', TEXTURE.placement + offset, 0, memory('v128.load', offset, entry))),
      store(TEXTURE.lanes, lanes),
      load(ENTRY.slot, entry),
    ]);
  }
}

function lanesHolding(handle: readonly Code[]): Code {
  const quads = QUADS.map((quad) => {
    const equal = [TEXTURE.handle, TEXTURE.handleHigh].map((start, i) =>
      op('i32x4.eq', memory('v128.load', start + 16 * quad, 0), splat(handle[i])),
    );
    return op('i32.shl', op('i32x4.bitmask', op('v128.and', equal)), 4 * quad);
  });
  return quads.reduce((a, b) => op('i32.or', a, b));
}
