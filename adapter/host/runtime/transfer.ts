import type { Caller } from './caller';
import type { Context } from './context';
import type { Place } from './host-memory';
import { CudaError, hex, invalidValue } from './status';

/** `cudaMemcpyKind`, by value. Bit 0 says that the destination is on the device, and bit 1 the source. */
const KINDS = ['HostToHost', 'HostToDevice', 'DeviceToHost', 'DeviceToDevice', 'Default'];
export const DEFAULT_KIND = KINDS.indexOf('Default');
/** Events see copies run at 16 GB/s, about what PCIe gives. */
const BYTES_PER_NANOSECOND = 16;

export interface Rectangle {
  readonly width: number;
  readonly height: number;
}

export interface Copy extends Rectangle {
  readonly to: number;
  readonly toPitch: number;
  readonly from: number;
  readonly fromPitch: number;
  readonly kind: number;
}

/** The bytes from the start of the first row to the end of the last. */
function spanOf({ width, height }: Rectangle, pitch: number): number {
  if (width <= pitch) return pitch * (height - 1) + width;
  throw new CudaError('cudaErrorInvalidPitchValue', `the width (${width} bytes) is more than the pitch (${pitch})`);
}

function checkDirection(kind: number, to: Place, from: Place): void {
  if (kind === DEFAULT_KIND) return;
  if (!KINDS[kind]) throw new CudaError('cudaErrorInvalidMemcpyDirection', `${kind} is not a cudaMemcpyKind`);
  const wrong = kind & 1 && !to.onDevice ? to : kind & 2 && !from.onDevice ? from : undefined;
  if (!wrong) return;
  const role = wrong === to ? 'destination' : 'source';
  throw invalidValue(`the kind is cudaMemcpy${KINDS[kind]}, but the ${role} ${hex(wrong.address)} is a host pointer`);
}

async function store(context: Context, caller: Caller, place: Place, offset: number, bytes: Uint8Array): Promise<void> {
  if (place.onHost) await caller.write(place.address + offset, bytes);
  else context.device.memory.bytes(place.address + offset, bytes.length)!.set(bytes);
}

export async function copy(request: Copy, context: Context, caller: Caller): Promise<void> {
  const { width, height, toPitch, fromPitch } = request;
  if (width === 0 || height === 0) return;
  const span = spanOf(request, fromPitch);
  const to = await context.memory.place(request.to, spanOf(request, toPitch), 'destination');
  const from = await context.memory.place(request.from, span, 'source');
  checkDirection(request.kind, to, from);
  context.transferTime += (width * height) / BYTES_PER_NANOSECOND;

  const { memory } = context.device;
  const dense = toPitch === width && fromPitch === width;
  if (dense && from.onHost && !to.onHost) return caller.readInto(from.address, memory.bytes(to.address, span)!);
  const source = from.onHost ? await caller.read(from.address, span) : memory.bytes(from.address, span)!;
  if (dense) return store(context, caller, to, 0, source);
  for (let row = 0; row < height; row++) {
    await store(context, caller, to, row * toPitch, source.subarray(row * fromPitch, row * fromPitch + width));
  }
}

export async function fill(
  request: Rectangle & { readonly to: number; readonly pitch: number; readonly value: number },
  context: Context,
  caller: Caller,
): Promise<void> {
  const { width, height, pitch, value } = request;
  if (width === 0 || height === 0) return;
  const to = await context.memory.place(request.to, spanOf(request, pitch), 'destination');
  if (!to.onDevice) throw invalidValue(`the destination ${hex(to.address)} is a host pointer`);
  const hostRow = to.onHost ? new Uint8Array(width).fill(value) : undefined;
  for (let row = 0; row < height; row++) {
    if (hostRow) await caller.write(to.address + row * pitch, hostRow);
    else context.device.memory.bytes(to.address + row * pitch, width)!.fill(value);
  }
}
