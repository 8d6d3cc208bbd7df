import type { Context } from '../context';
import { UserError } from '../../../errors';
import { hex, invalidValue } from '../status';

const FIRST_HANDLE = 0x8_0000_0000;

/** The values that conditional nodes test, and kernels set. */
export class Conditions {
  private readonly handles = new Map<number, number>();

  constructor(context: Context) {
    context.device.provide('cudaGraphSetConditional', (thread) => {
      const handle = Number(thread.pointer(0));
      if (!this.handles.has(handle))
        throw new UserError(`A kernel gave cudaGraphSetConditional ${hex(handle)}, which is not a conditional handle.`);
      this.set(handle, thread.word(2));
      return 0;
    });
  }

  create(): number {
    const handle = FIRST_HANDLE + this.handles.size;
    this.handles.set(handle, 0);
    return handle;
  }

  get(handle: number): number {
    const value = this.handles.get(handle);
    if (value === undefined) throw invalidValue(`${hex(handle)} is not a conditional handle`);
    return value;
  }

  set(handle: number, value: number): void {
    this.handles.set(handle, value >>> 0);
  }
}
