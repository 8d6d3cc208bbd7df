import { lanesOf, type Dim3, type Warp } from '../../emulator/index';

export const WARP_SIZE = 32;

export function hasLane(mask: number, lane: number): boolean {
  return ((mask >>> lane) & 1) === 1;
}

export function maskOf(items: readonly { readonly lane: number }[]): number {
  return items.reduce((mask, { lane }) => mask | (1 << lane), 0);
}

/** As in `0-15, 17`. */
export function formatLanes(mask: number): string {
  const starts = lanesOf(mask & ~(mask << 1));
  const ends = lanesOf(mask & ~(mask >>> 1));
  return starts.map((start, i) => (start === ends[i] ? start : `${start}-${ends[i]}`)).join(', ') || 'none';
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
