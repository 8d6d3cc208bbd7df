import type { Module } from '../../../../emulator/index';
import { Handles } from '../handles';
import { CudaError } from '../status';
import type { Caller } from '../transport/caller';

/** A `CUcontext`. All of a process's contexts share one address space, and differ in what ends with them. */
export interface DriverContext {
  flags: number;
  /** The modules of each `CUmodule` that it has loaded. */
  readonly images: Set<readonly Module[]>;
}

/** Which context each host thread is using. The runtime uses the primary one, unless the thread has another. */
export class DriverContexts {
  initialised = false;
  readonly handles = new Handles<DriverContext>('context', 0x6_0000_0000, 'cudaErrorDeviceUninitialized');
  readonly primary: DriverContext = { flags: 0, images: new Set() };
  /** How often the driver API has retained the primary context, and whether the runtime has. */
  retained = 0;
  heldByRuntime = false;
  private readonly stacks = new Map<number, DriverContext[]>();
  private readonly destroyed = new WeakSet<DriverContext>();

  constructor(private readonly caller: Caller) {
    this.handles.add(this.primary);
  }

  /** The calling thread's. */
  get stack(): DriverContext[] {
    const { thread } = this.caller;
    let stack = this.stacks.get(thread);
    if (!stack) this.stacks.set(thread, (stack = []));
    return stack;
  }

  current(): DriverContext {
    const context = this.stack.at(-1);
    if (!context)
      throw new CudaError(
        'cudaErrorDeviceUninitialized',
        'this thread has no current context. Call cuCtxCreate or cuCtxSetCurrent',
      );
    if (this.destroyed.has(context))
      throw new CudaError('cudaErrorContextIsDestroyed', "this thread's context has been destroyed");
    return context;
  }

  enterRuntime(): void {
    const { stack } = this;
    if (stack.length === 0) stack.push(this.primary);
    if (stack.at(-1) === this.primary) this.heldByRuntime = true;
  }

  destroy(context: DriverContext): void {
    if (this.stack.at(-1) === context) this.stack.pop();
    this.handles.forget(context);
    this.destroyed.add(context);
  }
}
