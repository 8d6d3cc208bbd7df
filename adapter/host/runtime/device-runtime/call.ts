import type { Caller, DeviceFunction, Dim3 } from '../../../../emulator/index';
import type { Context } from '../context';
import { CudaError, hex } from '../status';
import type { CallSite, Grid } from './grid';

/** Its wrappers stand between the program and each call. */
const RUNTIME_HEADER = 'cuda_device_runtime_api.h';

/** One thread's call of the device runtime. Its arguments are read in order. */
export class DeviceCall {
  private next = 0;

  constructor(
    private readonly name: string,
    readonly thread: Caller,
    readonly grid: Grid,
    readonly context: Context,
  ) {}

  int(): number {
    return this.thread.word(this.next++) | 0;
  }

  /** For a `size_t`, a pointer or a handle. */
  word(): number {
    return Number(this.thread.pointer((this.next += 2) - 2));
  }

  words(count: number): number[] {
    return Array.from({ length: count }, () => this.word());
  }

  dim3(): Dim3 {
    return [this.int() >>> 0, this.int() >>> 0, this.int() >>> 0];
  }

  kernel(): DeviceFunction {
    const address = this.word();
    const kernel = this.context.device.kernelAt(address);
    if (kernel) return kernel;
    throw new CudaError('cudaErrorInvalidDeviceFunction', `${hex(address)} is not a __global__ function`);
  }

  set(address: number, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
    this.thread.write(BigInt(address), new Uint8Array(buffer, byteOffset, byteLength));
  }

  setInt(address: number, value: number): void {
    this.set(address, Int32Array.of(value));
  }

  setWord(address: number, value: number): void {
    this.set(address, BigUint64Array.of(BigInt(value)));
  }

  site(): CallSite {
    const { warp, lane } = this.thread;
    const named = { call: this.name, kernel: warp.block.launch.kernel.name };
    for (const { pc } of warp.frames(lane)) {
      const place = this.context.device.locate(pc);
      for (let source = place.instruction.source; source; source = source.inlinedAt) {
        const file = place.function.module.ptx.files.get(source.file);
        if (file && source.line > 0 && !file.endsWith(RUNTIME_HEADER)) return { ...named, file, line: source.line };
      }
    }
    return named;
  }
}

/** Returns nothing for success, and throws `CudaError` for a failure. A number is the call's result as it stands. */
export type DeviceCalls = Readonly<Record<string, (call: DeviceCall) => number | void>>;
