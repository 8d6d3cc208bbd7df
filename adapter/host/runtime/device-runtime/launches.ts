import { checkLaunch, LaunchError } from '../../../../emulator/index';
import { CudaError, hex, invalidValue } from '../status';
import type { DeviceCall, DeviceCalls } from './call';
import type { Child } from './grid';

const POINTER_BYTES = 8;

function childOf(call: DeviceCall, kernel: Child['kernel']): Child {
  return { kernel, shape: { grid: call.dim3(), block: call.dim3(), sharedBytes: call.int() >>> 0 } };
}

/** Gives a null pointer if the device is full, and then the compiler's code skips the launch. */
function parameterBuffer({ context, grid, thread }: DeviceCall, size: number, child?: Child): number {
  const buffer = context.device.memory.allocate(size, { name: 'the parameters of a child grid', zeroed: true });
  if (buffer) grid.buffers.set(buffer.address, child);
  else grid.lastError(thread, 'cudaErrorMemoryAllocation');
  return buffer?.address ?? 0;
}

function takeParameters({ context, grid }: DeviceCall, address: number, { kernel }: Child): Uint8Array {
  const { memory } = context.device;
  const parameters = new Uint8Array(kernel.parameterBytes);
  if (address === 0 && parameters.length === 0) return parameters;
  const buffer = grid.buffers.delete(address) ? memory.find(address) : undefined;
  if (!buffer) throw invalidValue(`${hex(address)} is not a parameter buffer, or has been used already`);
  parameters.set(memory.bytes(address, Math.min(buffer.size, parameters.length))!);
  memory.free(buffer);
  return parameters;
}

/** The child would find its own local or shared memory at such an address, and go wrong in silence. */
function checkPointers({ thread }: DeviceCall, { kernel }: Child, parameters: Uint8Array): void {
  kernel.parameters.forEach(({ declaration, offset }, index) => {
    if (declaration.size !== POINTER_BYTES || declaration.type === 'f64') return;
    const address = Number(new DataView(parameters.buffer).getBigUint64(offset, true));
    const space = thread.warp.objectAt(thread.lane, address)?.space;
    if (space === 'local' || space === 'shared')
      throw invalidValue(`argument ${index + 1} points to ${space} memory, which a child grid cannot reach`);
  });
}

function launch(call: DeviceCall, buffer: number, child: Child): void {
  const parameters = takeParameters(call, buffer, child);
  checkPointers(call, child, parameters);
  try {
    checkLaunch(child.kernel, child.shape);
  } catch (error) {
    throw error instanceof LaunchError ? new CudaError('cudaErrorInvalidConfiguration', error.message) : error;
  }
  call.grid.enqueue(call.word(), { kind: 'launch', ...child, parameters });
}

export const LAUNCHES: DeviceCalls = {
  GetParameterBuffer(call) {
    const [, size] = [call.word(), call.word()];
    return parameterBuffer(call, size);
  },

  GetParameterBufferV2(call) {
    const child = childOf(call, call.kernel());
    return parameterBuffer(call, child.kernel.parameterBytes, child);
  },

  LaunchDevice(call) {
    const [kernel, buffer] = [call.kernel(), call.word()];
    launch(call, buffer, childOf(call, kernel));
  },

  LaunchDeviceV2(call) {
    const buffer = call.word();
    const child = call.grid.buffers.get(buffer);
    if (!child) throw invalidValue(`${hex(buffer)} is not a parameter buffer from cudaGetParameterBufferV2`);
    launch(call, buffer, child);
  },
};
