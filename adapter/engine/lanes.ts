import { lanesOf, type Dim3, type Group, type Warp } from '../../emulator/index';
import { laneList } from '../symbols/index';

export const WARP_SIZE = 32;

export function hasLane(mask: number, lane: number): boolean {
  return ((mask >>> lane) & 1) === 1;
}

/** The lanes that are at the same place as this one. Undefined once it has exited. */
export function groupOf(warp: Warp, lane: number): Group | undefined {
  return warp.groups.find(({ lanes }) => hasLane(lanes, lane));
}

export function maskOf(items: readonly { readonly lane: number }[]): number {
  return items.reduce((mask, { lane }) => mask | (1 << lane), 0);
}

/** As in `0-15, 17`. */
export function formatLanes(mask: number): string {
  return laneList(lanesOf(mask)) || 'none';
}

export function formatDim3(value: Dim3): string {
  return `(${value.join(',')})`;
}

export function formatThread(warp: Warp, lane: number): string {
  return formatThreadAt(warp.block.index, warp.threadIndex(lane));
}

export function formatThreadAt(block: Dim3, thread: Dim3): string {
  return `block ${formatDim3(block)} thread ${formatDim3(thread)}`;
}

export function formatAddress(address: number): string {
  return `0x${address.toString(16)}`;
}
