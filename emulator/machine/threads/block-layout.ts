import { RESERVED_SHARED } from '../../isa/address-map';
import { ALL_LANES } from '../../isa/lanes';
import type { FunctionCode } from '../../jit/analysis/function-code';
import type { StackSize } from '../../jit/analysis/inlining';
import { ROW, STATE, WARP } from '../../jit/state';
import { alignUp } from '../../ptx/types';
import type { Resources } from '../code/resources';
import { coordinates, LIMITS, volume, type Dim3 } from '../limits';
import type { Heap } from '../memory/heap';

/**
 * A recursion gets this many times the stack that the program asked for, and at least the least: our frames hold
 * every virtual register, and are far larger than a GPU's.
 */
const RECURSION = { factor: 16, leastBytes: 64 * 1024, bytesPerCall: 32 } as const;

function stackFor({ stack, recursive }: Resources, stackBytes: number): StackSize {
  if (!recursive) return stack;
  const extra = alignUp(
    Math.min(Math.max(RECURSION.factor * stackBytes, RECURSION.leastBytes), LIMITS.localBytes),
    2 ** 16,
  );
  return {
    registerBytes: stack.registerBytes + 32 * extra,
    localBytes: stack.localBytes + extra,
    depth: stack.depth + extra / RECURSION.bytesPerCall,
  };
}

let lastRows: { readonly shape: string; readonly rows: readonly Int32Array[] } | undefined;

/** For each warp, its rows of thread indices and an empty one of sync epochs. Launches mostly repeat their shape. */
function firstRows(shape: Dim3): readonly Int32Array[] {
  if (lastRows?.shape === shape.join()) return lastRows.rows;
  const rows = Array.from({ length: Math.ceil(volume(shape) / 32) }, () => new Int32Array(4 * 32));
  for (let thread = 0; thread < 32 * rows.length; thread++) {
    coordinates(thread, shape).forEach((value, axis) => (rows[thread >> 5][32 * axis + (thread & 31)] = value));
  }
  lastRows = { shape: shape.join(), rows };
  return rows;
}

/** The memory of one resident block: its shared memory, then for each warp its fields and its three stacks. */
export class BlockLayout {
  readonly stack: StackSize;
  readonly warps: number;
  readonly warpMask: number;
  readonly bytes: number;
  /** The size without the shadows that checks need. */
  readonly plane: number;
  /** From the address of a warp. Local memory begins there too. */
  readonly registersEnd: number;
  /** With the reserved part. */
  readonly sharedBytes: number;
  private readonly warpBytes: number;

  constructor(
    resources: Resources,
    stackBytes: number,
    private readonly shape: Dim3,
    sharedBytes: number,
    shadowed: boolean,
  ) {
    this.stack = stackFor(resources, stackBytes);
    this.warps = Math.ceil(volume(shape) / 32);
    this.warpMask = (ALL_LANES >>> (32 - this.warps)) | 0;
    this.sharedBytes = RESERVED_SHARED.size + alignUp(sharedBytes, ROW);
    this.registersEnd = WARP.returns + ROW * this.stack.depth + this.stack.registerBytes;
    this.warpBytes = this.registersEnd + 32 * this.stack.localBytes;
    this.plane = this.sharedBytes + this.warps * this.warpBytes;
    this.bytes = (shadowed ? 3 : 1) * this.plane;
  }

  warpAddress(arena: number, index: number): number {
    return arena + this.sharedBytes + index * this.warpBytes;
  }

  /** Tells generated code how a block starts. */
  publish(heap: Heap, { entry, frame }: FunctionCode): void {
    heap.setWord(STATE.plane, this.plane);
    heap.setWord(STATE.entryPc, entry);
    heap.setWord(STATE.entryFrame, this.registersEnd - frame.registerBytes);
    heap.setWord(STATE.entryStack, this.stack.localBytes - frame.localBytes);
    heap.setWord(STATE.threads, volume(this.shape));
    heap.setWord(STATE.warpBytes, this.warpBytes);
    heap.setWord(STATE.sharedBytes, this.sharedBytes);
  }

  /** Fills in what is the same for each block that will use an arena. */
  prepare(heap: Heap, arena: number, multiprocessor: number): void {
    const { stack, shape } = this;
    const rows = firstRows(shape);
    for (let index = 0; index < this.warps; index++) {
      const warp = this.warpAddress(arena, index);
      heap.setWord(warp + WARP.warpid, index);
      heap.setWord(warp + WARP.smid, multiprocessor);
      heap.setWord(warp + WARP.shared, arena + RESERVED_SHARED.size);
      heap.setWord(warp + WARP.local, warp + this.registersEnd);
      heap.setWord(warp + WARP.localBytes, stack.localBytes);
      heap.setWord(warp + WARP.floor, warp + this.registersEnd - stack.registerBytes);
      heap.setWord(warp + WARP.maxDepth, stack.depth);
      heap.words.set(rows[index], (warp + WARP['tid.x']) / 4);
    }
  }
}

let last: { readonly given: ConstructorParameters<typeof BlockLayout>; readonly layout: BlockLayout } | undefined;

/** Launches mostly repeat their shape, and history holds on to each one's layout. */
export function layoutFor(...given: ConstructorParameters<typeof BlockLayout>): BlockLayout {
  const isSame = (part: unknown, other: unknown): boolean =>
    Array.isArray(part) ? part.every((length, axis) => length === (other as Dim3)[axis]) : part === other;
  if (!last?.given.every((part, i) => isSame(part, given[i]))) last = { given, layout: new BlockLayout(...given) };
  return last.layout;
}
