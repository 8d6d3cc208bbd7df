import type { Caller, Launch } from '../../../../emulator/index';
import { drainOutput } from '../../drain';
import type { ApiFailure } from '../../target';
import type { Context } from '../context';
import { copy, fill } from '../memory/transfer';
import { codeOf, CudaError } from '../status';
import { DeviceCall, type DeviceCalls } from './call';
import { DEVICE_RUNTIME } from './calls';
import { Grid, type CallSite, type Child, type Work } from './grid';

/** What the toolkit's header turns `cuda` into. */
const PREFIX = '__cudaCDP2';

function failureOf(site: CallSite, { status, message, reporting: { severity = 'error' } }: CudaError): ApiFailure[] {
  if (severity === 'none') return [];
  return [{ ...site, error: status, severity, message: `${site.call} failed with ${status}: ${message}` }];
}

/** The CUDA runtime as kernels call it. What a grid starts is run after the grid has ended. */
export class DeviceRuntime {
  private readonly grids = new WeakMap<Launch, Grid>();
  private readonly texts = new Map<string, number>();
  private lastHandle = 0x7000_0000;

  constructor(private readonly context: Context) {
    for (const [name, handle] of Object.entries(DEVICE_RUNTIME)) {
      const shown = name.startsWith('LaunchDevice') ? 'cudaLaunchDevice' : `cuda${name}`;
      for (const suffix of ['', '_ptsz'])
        context.device.provide(PREFIX + name + suffix, (thread) => this.serve(shown, handle, thread));
    }
  }

  newHandle(): number {
    return (this.lastHandle += 16);
  }

  /** The address of a lasting copy in constant memory, or null if the device is full. */
  keep(text: string): number {
    const { memory } = this.context.device;
    if (!this.texts.has(text)) {
      const copy = memory.allocate(text.length + 1, { name: 'the text of an error', space: 'const', zeroed: true });
      if (!copy) return 0;
      memory.write(copy.address, Buffer.from(text));
      this.texts.set(text, copy.address);
    }
    return this.texts.get(text)!;
  }

  /**
   * Runs what a finished grid has left, each child with all its descendants before the next. A fault ends it all.
   * Returns the last launch that ran, which is the one that faulted if any did.
   */
  async finish(parent: Launch, run: (child: Child, parameters: Uint8Array) => Promise<Launch>): Promise<Launch> {
    let last = parent;
    const stack = await this.close(parent);
    for (let work; !last.failure && (work = stack.pop());) {
      if (work.kind !== 'launch') await this.transfer(work);
      else for (const next of await this.close((last = await run(work, work.parameters)))) stack.push(next);
    }
    return last;
  }

  private serve(name: string, handle: DeviceCalls[string], thread: Caller): number {
    const { launch } = thread.warp.block;
    if (!this.grids.has(launch)) this.grids.set(launch, new Grid());
    const grid = this.grids.get(launch)!;
    const call = new DeviceCall(name, thread, grid, this.context);
    try {
      return handle(call) ?? 0;
    } catch (error) {
      if (!(error instanceof CudaError)) throw error;
      grid.lastError(thread, error.status);
      grid.failures.push(...failureOf(call.site(), error));
      return name.includes('ParameterBuffer') ? 0 : codeOf(error.status);
    }
  }

  /** Gives the grid's work, last first. */
  private async close(launch: Launch): Promise<Work[]> {
    const grid = this.grids.get(launch);
    if (!grid) return [];
    const { memory } = this.context.device;
    for (const address of grid.buffers.keys()) memory.free(memory.find(address)!);
    await this.report(grid.failures);
    return grid.work.reverse();
  }

  private async transfer(work: Exclude<Work, { kind: 'launch' }>): Promise<void> {
    const { context } = this;
    try {
      await (work.kind === 'memcpy' ? copy(work.copy, context) : fill(work.fill, context));
    } catch (error) {
      if (!(error instanceof CudaError)) throw error;
      await this.report(failureOf(work.site, error));
    }
    // Managed memory was written on the host's side.
    if (context.memory.isShared) await context.memory.beforeLaunch(Buffer.alloc(0));
  }

  private async report(failures: readonly ApiFailure[]): Promise<void> {
    const { executor } = this.context;
    if (failures.length > 0 && executor.stdio === 'capture') await drainOutput();
    for (const failure of failures) await executor.finding(failure);
  }
}
