import { CudaError, hex, type Status } from './status';

/** Objects that the program holds by handle. A handle is never reused, so a stale one fails cleanly. */
export class Handles<Value extends object> {
  private readonly values = new Map<number, Value>();
  private readonly handles = new WeakMap<Value, number>();

  constructor(
    private readonly noun: string,
    private next: number,
    private readonly status: Status = 'cudaErrorInvalidResourceHandle',
  ) {}

  /** An object that has been added before keeps its handle. */
  add(value: Value): number {
    const handle = this.handleOf(value);
    this.values.set(handle, value);
    return handle;
  }

  handleOf(value: Value): number {
    if (!this.handles.has(value)) this.handles.set(value, (this.next += 16));
    return this.handles.get(value)!;
  }

  get(handle: number): Value {
    const value = this.values.get(handle);
    if (value) return value;
    throw new CudaError(this.status, `the ${this.noun} ${hex(handle)} was never created, or has been destroyed`);
  }

  all(): Iterable<Value> {
    return this.values.values();
  }

  delete(handle: number): void {
    this.get(handle);
    this.values.delete(handle);
  }

  forget(value: Value): void {
    this.values.delete(this.handles.get(value) ?? 0);
  }

  clear(): void {
    this.values.clear();
  }
}
