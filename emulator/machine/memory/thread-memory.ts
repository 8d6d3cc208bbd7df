import { isWindowed, toGeneric, WINDOWS } from '../../isa/address-map';
import { ROW, WARP } from '../../jit/state';
import type { Machine } from '../machine';
import type { Warp } from '../threads/warp';
import { holds, type PlacedObject } from './objects';

// Generic addresses as one thread sees them.

export function windowOf(address: number): 'shared' | 'local' | 'global' {
  const upper = Math.floor(address / 2 ** 32);
  return upper === WINDOWS.shared ? 'shared' : upper === WINDOWS.local ? 'local' : 'global';
}

/** The object that owns the addresses around a global or shared one. */
export function objectNear(machine: Machine, address: number): PlacedObject | undefined {
  return (windowOf(address) === 'shared' ? machine.shared : machine.global).near(address);
}

/** A thread's local memory is the frames of the calls that it is in. */
export function objectSeenBy(warp: Warp, lane: number, address: number): PlacedObject | undefined {
  if (windowOf(address) !== 'local') return objectNear(warp.machine, address);
  const stack = warp.groupOf(lane)?.stack;
  if (stack === undefined) return undefined;
  const array = warp.block.launch.arrays.near(address);
  if (array) return array;
  const size = warp.field(WARP.localBytes) - stack;
  return { address: toGeneric('local', stack), size, space: 'local', freed: false, physical: stack, entries: [] };
}

/** A local array has addresses of its own. This gives the one that the same byte has in the stack. */
export function inStack(object: PlacedObject, address: number): number {
  return object.space === 'local' ? toGeneric('local', object.physical + address - object.address) : address;
}

/** How far apart the words of an object lie in the heap. */
export const strideOf = ({ space }: PlacedObject): number => (space === 'local' ? ROW : 4);

export function physicalAddress(warp: Warp, lane: number, object: PlacedObject, address: number): number {
  const offset = object.physical + (address - object.address);
  if (object.space === 'local') return warp.field(WARP.local) + (offset >>> 2) * ROW + 4 * lane + (offset & 3);
  return object.space === 'shared' ? warp.field(WARP.shared) + offset : offset;
}

/** An object's words in place, for reading it quickly in every lane of one group. Good until the launch runs on. */
export interface MemoryWindow {
  readonly address: number;
  readonly size: number;
  /** A lane's word `i` of the object is `words[first + i * wordStride + lane * laneStride]`. */
  readonly words: Int32Array;
  readonly first: number;
  readonly wordStride: number;
  readonly laneStride: number;
}

export function windowAt(warp: Warp, lane: number, at: number): MemoryWindow | undefined {
  const object = objectSeenBy(warp, lane, at);
  if (!object || !holds(object, at, 1) || (object.space === 'shared' && warp.block.released)) return undefined;
  const { address, size } = object;
  const first = physicalAddress(warp, 0, object, address) / 4;
  if (!Number.isInteger(first)) return undefined;
  const laneStride = object.space === 'local' ? 1 : 0;
  return { address, size, words: warp.machine.heap.words, first, wordStride: strideOf(object) / 4, laneStride };
}

/** Where shadows are kept for each byte, the address of a byte's undefined bits. */
function shadowOf(warp: Warp, lane: number, object: PlacedObject, address: number): number | undefined {
  const { checks } = warp.machine;
  return checks && isWindowed(object.space)
    ? physicalAddress(warp, lane, object, address) + warp.block.launch.layout.plane
    : undefined;
}

function markWritten(warp: Warp, lane: number, object: PlacedObject, address: number, length: number): void {
  warp.machine.global.markWritten(address, length);
  for (let i = 0, at; i < length && (at = shadowOf(warp, lane, object, address + i)) !== undefined; i++)
    warp.machine.heap.bytes[at] = 0;
}

/** Whether the checks know that some bit of a variable or allocation has never been written. */
export function isUnwritten(warp: Warp, lane: number, address: number, length: number): boolean {
  const object = objectSeenBy(warp, lane, address);
  if (!object || !holds(object, address, length)) return false;
  for (let i = 0, at; i < length && (at = shadowOf(warp, lane, object, address + i)) !== undefined; i++)
    if (warp.machine.heap.bytes[at]) return true;
  return warp.machine.global.unwritten(address, length).length > 0;
}

/** Copies between a thread's memory and a buffer. Does nothing, and says so, unless it is all inside one object. */
export function copy(
  warp: Warp,
  lane: number,
  address: number,
  buffer: Uint8Array,
  length: number,
  writes: boolean,
): boolean {
  const object = objectSeenBy(warp, lane, address);
  if (!object || !holds(object, address, length) || (object.space === 'shared' && warp.block.released)) return false;
  const { bytes } = warp.machine.heap;
  let at = physicalAddress(warp, lane, object, address);
  const gap = strideOf(object) - 4;
  if (writes) markWritten(warp, lane, object, address, length);
  if (gap === 0 && length > 32) {
    if (writes) bytes.set(buffer.subarray(0, length), at);
    else buffer.set(bytes.subarray(at, at + length));
    return true;
  }
  for (let i = 0; i < length; i++) {
    if (writes) bytes[at] = buffer[i];
    else buffer[i] = bytes[at];
    if ((++at & 3) === 0) at += gap;
  }
  return true;
}
