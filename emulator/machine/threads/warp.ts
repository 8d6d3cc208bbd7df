import { ROWS, STATE, WARP } from '../../jit/state';
import { coordinates, type Dim3 } from '../limits';
import type { Machine } from '../machine';
import { holds, type MemoryObject } from '../memory/objects';
import { copy, isUnwritten, objectSeenBy, windowAt, type MemoryWindow } from '../memory/thread-memory';
import type { Block } from './block';
import { Frame } from './frame';
import { Groups, RunningGroup, type Group } from './groups';

/** Sets of lanes are masks, held as signed numbers. Addresses are generic. */
export class Warp {
  /** The lanes that have not exited. */
  live: number;
  /** @internal */
  readonly order: Groups;
  /** @internal The lanes that wait at a shuffle, a vote or their kin. */
  meeting = 0;

  constructor(
    /** @internal */
    readonly machine: Machine,
    readonly block: Block,
    readonly index: number,
    /** @internal */
    readonly address: number,
    readonly launched: number,
  ) {
    const { kernel, layout } = block.launch;
    const { registerBytes, localBytes } = kernel.frame;
    const first = new RunningGroup(
      kernel.entry,
      launched,
      address + layout.registersEnd - registerBytes,
      layout.stack.localBytes - localBytes,
      1,
    );
    this.live = launched;
    this.order = new Groups(machine.heap, address, first);
  }

  /** The live lanes by call stack and position, earliest first. */
  get groups(): readonly Group[] {
    return this.order.all;
  }

  /** The lanes that run next, or none if all wait. */
  get active(): number {
    return (this.order.next() ?? this.order.all.find(({ resting }) => resting))?.lanes ?? 0;
  }

  /** Whether it is the same warp of the same launch. Each visit to the past has objects of its own. */
  isSame(other: Warp | undefined): boolean {
    return (
      other?.index === this.index &&
      other.block.linearIndex === this.block.linearIndex &&
      other.block.launch === this.block.launch
    );
  }

  /** The object that stands for it at the device's time, if it is resident then. */
  get now(): Warp | undefined {
    const { grid } = this.machine;
    if (grid?.launch !== this.block.launch) return undefined;
    return grid === this.block.grid && !this.block.released ? this : grid.warpLike(this);
  }

  threadIndex(lane: number): Dim3 {
    return coordinates(32 * this.index + lane, this.block.launch.shape.block);
  }

  /** 1 in the kernel itself, and 0 after the lane has exited. */
  depth(lane: number): number {
    return this.groupOf(lane)?.depth ?? 0;
  }

  /** Innermost first. They come from the return stack, whatever the thread has done to its local memory. */
  frames(lane: number): Frame[] {
    const group = this.groupOf(lane);
    if (!group) return [];
    const frames: Frame[] = [];
    const { layout } = this.block.launch;
    let [registers, stack] = [this.address + layout.registersEnd, layout.stack.localBytes];
    for (let depth = 1; depth <= group.depth; depth++) {
      const pc = this.order.positionAt(group, depth);
      const { registerBytes, localBytes } = this.machine.code.functionAt(pc)!.frame;
      frames.push(new Frame(this, lane, pc, frames[depth - 2], (registers -= registerBytes), (stack -= localBytes)));
    }
    return frames.reverse();
  }

  /** Moves lanes to another instruction of their function, unless one has exited, waits or is in another function. */
  jump(lanes: number, pc: number): boolean {
    const { code } = this.machine;
    const groups = this.order.all.filter((group) => group.lanes & lanes);
    const movable = groups.every((group) => !group.waitsFor && code.functionAt(group.pc) === code.functionAt(pc));
    if (!movable || lanes & ~this.live || this.machine.history?.allowEdit() === false) return false;
    const parts = groups.map((group) => this.order.split(group, group.lanes & lanes));
    for (const part of parts) this.order.remove(part);
    for (const part of parts) this.order.settle(Object.assign(part, { pc, resting: false }));
    this.block.update(this);
    this.block.grid.runner.setPassed(false);
    return true;
  }

  /** Nothing unless all of it is inside one object that the thread can see. */
  read(lane: number, address: number, length: number): Uint8Array | undefined {
    const object = this.objectAt(lane, address);
    const bytes = object && holds(object, address, length) ? new Uint8Array(length) : undefined;
    return bytes && this.readInto(lane, address, length, bytes) ? bytes : undefined;
  }

  readInto(lane: number, address: number, length: number, target: Uint8Array): boolean {
    return copy(this, lane, address, target, length, false);
  }

  windowAt(lane: number, address: number): MemoryWindow | undefined {
    return windowAt(this, lane, address);
  }

  write(lane: number, address: number, bytes: Uint8Array): boolean {
    if (!this.read(lane, address, bytes.length) || this.machine.history?.allowEdit() === false) return false;
    return copy(this, lane, address, bytes, bytes.length, true);
  }

  /** False with checks off. In local memory it holds for variables, on an inspectable device. */
  isUnwritten(lane: number, address: number, length: number): boolean {
    return isUnwritten(this, lane, address, length);
  }

  objectAt(lane: number, address: number): MemoryObject | undefined {
    const object = objectSeenBy(this, lane, address);
    return object && holds(object, address, 1) ? object : undefined;
  }

  /** The special registers that say where a thread is, such as `%tid.x`. */
  special(lane: number, register: string): number | undefined {
    const cell = SPECIALS.get(register);
    if (!cell || this.block.released) return undefined;
    return this.machine.heap.word(cell.offset + (cell.ofWarp ? this.address : 0) + (cell.ofLane ? 4 * lane : 0)) >>> 0;
  }

  /** @internal */
  groupOf(lane: number): RunningGroup | undefined {
    const { all } = this.order;
    for (let i = 0; i < all.length; i++) if ((all[i].lanes >>> lane) & 1) return all[i];
    return undefined;
  }

  /** @internal */
  field(offset: number): number {
    return this.machine.heap.word(this.address + offset) >>> 0;
  }
}

const SPECIALS = new Map<string, { offset: number; ofWarp: boolean; ofLane: boolean }>(
  [STATE, WARP, ROWS].flatMap((fields) =>
    Object.entries<number>(fields)
      .filter(([name]) => /id\b|smem|lanemask/.test(name))
      .map(
        ([name, offset]) =>
          [`%${name}`, { offset, ofWarp: fields === WARP, ofLane: /^(tid|lane)/.test(name) }] as const,
      ),
  ),
);
