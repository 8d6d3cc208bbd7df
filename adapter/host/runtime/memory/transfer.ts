import type { Context } from '../context';
import { CudaError, hex, invalidValue } from '../status';
import type { Place } from './host-memory';

/** `cudaMemcpyKind`, by value. Bit 0 says that the destination is on the device, and bit 1 the source. */
const KINDS = ['HostToHost', 'HostToDevice', 'DeviceToHost', 'DeviceToDevice', 'Default'];
export const DEFAULT_KIND = KINDS.indexOf('Default');
/** Events see copies run at 16 GB/s, about what PCIe gives. */
const BYTES_PER_NANOSECOND = 16;

/** The width is in bytes. */
interface Box {
  readonly width: number;
  readonly height: number;
  readonly depth?: number;
}

/** A pitch is the distance between rows, and a slice that between planes, both in bytes. */
export interface Copy extends Box {
  readonly to: number;
  readonly toPitch: number;
  readonly toSlice?: number;
  readonly from: number;
  readonly fromPitch: number;
  readonly fromSlice?: number;
  readonly kind: number;
}

export interface Fill extends Box {
  readonly to: number;
  readonly pitch: number;
  readonly slice?: number;
  readonly value: number;
  /** The bytes of `value` that repeat: 1, 2 or 4. */
  readonly elementBytes?: number;
}

export function linear(to: number, from: number, count: number, kind: number): Copy {
  return { to, from, kind, width: count, height: 1, toPitch: count, fromPitch: count };
}

function isEmpty({ width, height, depth }: Box): boolean {
  return width === 0 || height === 0 || depth === 0;
}

/** The bytes from the start of the first row to the end of the last. */
function spanOf({ width, height, depth = 1 }: Box, pitch: number, slice = 0): number {
  if (width <= pitch) return slice * (depth - 1) + pitch * (height - 1) + width;
  throw new CudaError('cudaErrorInvalidPitchValue', `the width (${width} bytes) is more than the pitch (${pitch})`);
}

/** Visits the box in as few runs as it can. `dense` says that on every side each row ends where the next begins. */
async function forEachRun(
  { width, height, depth = 1 }: Box,
  dense: boolean,
  visit: (row: number, plane: number, length: number) => Promise<void> | void,
): Promise<void> {
  for (let plane = 0; plane < depth; plane++) {
    if (dense) await visit(0, plane, width * height);
    else for (let row = 0; row < height; row++) await visit(row, plane, width);
  }
}

function checkDirection(kind: number, to: Place, from: Place): void {
  if (kind === DEFAULT_KIND) return;
  if (!KINDS[kind]) throw new CudaError('cudaErrorInvalidMemcpyDirection', `${kind} is not a cudaMemcpyKind`);
  const wrong = kind & 1 && !to.onDevice ? to : kind & 2 && !from.onDevice ? from : undefined;
  if (!wrong) return;
  const role = wrong === to ? 'destination' : 'source';
  throw invalidValue(`the kind is cudaMemcpy${KINDS[kind]}, but the ${role} ${hex(wrong.address)} is a host pointer`);
}

export async function copy(request: Copy, context: Context): Promise<void> {
  if (isEmpty(request)) return;
  const { width, height, depth = 1, toPitch, toSlice = 0, fromPitch, fromSlice = 0 } = request;
  const { access, caller, memory } = context;
  const span = spanOf(request, fromPitch, fromSlice);
  const to = await memory.place(request.to, spanOf(request, toPitch, toSlice), 'destination');
  const from = await memory.place(request.from, span, 'source');
  checkDirection(request.kind, to, from);
  context.transferTime += (width * height * depth) / BYTES_PER_NANOSECOND;

  const dense = toPitch === width && fromPitch === width;
  if (to.onHost && !from.onHost && fromPitch === width && depth === 1) await access.checkWritten(from.address, span);
  // One read serves many short rows, each of which would otherwise wait for the host.
  const staged = from.onHost && (to.onHost || !dense) ? await caller.read(from.address, span) : undefined;
  await forEachRun(request, dense, (row, plane, length) => {
    const target = to.address + plane * toSlice + row * toPitch;
    const offset = plane * fromSlice + row * fromPitch;
    const source = from.address + offset;
    const store = (bytes: Uint8Array): Promise<void> | void =>
      to.onHost
        ? caller.write(target, bytes)
        : access.write(target, length, (view) => view.set(bytes), { from: from.onHost ? undefined : source });
    if (staged) return store(staged.subarray(offset, offset + length));
    if (from.onHost) return access.write(target, length, (view) => caller.readInto(source, view));
    return access.read(source, length, store);
  });
  await to.publish?.();
}

export async function fill(request: Fill, { access, caller, memory }: Context): Promise<void> {
  if (isEmpty(request)) return;
  const { width, pitch, slice = 0, value, elementBytes = 1 } = request;
  const to = await memory.place(request.to, spanOf(request, pitch, slice), 'destination');
  if (!to.onDevice) throw invalidValue(`the destination ${hex(to.address)} is a host pointer`);
  if (request.to % elementBytes !== 0) throw invalidValue(`${hex(request.to)} is not aligned to ${elementBytes} bytes`);
  const element = new Uint8Array(Uint32Array.of(value).buffer, 0, elementBytes);
  await forEachRun(request, pitch === width, (row, plane, length) => {
    const target = to.address + plane * slice + row * pitch;
    if (to.onHost) return caller.write(target, Buffer.alloc(length, element));
    return access.write(target, length, (view) => void Buffer.from(view.buffer, view.byteOffset, length).fill(element));
  });
  await to.publish?.();
}
