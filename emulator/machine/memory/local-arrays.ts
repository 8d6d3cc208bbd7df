import { toGeneric } from '../../isa/address-map';
import type { FunctionCode } from '../../jit/analysis/function-code';
import { ARRAY_ADDRESSES, ENTRY_BYTES, LOCAL_TABLE, STATE } from '../../jit/state';
import type { Heap } from './heap';
import { publish, withdraw, type PlacedObject } from './objects';

const GRANULE = 2 ** LOCAL_TABLE.shift;
const GRANULES = 2 ** (32 - LOCAL_TABLE.shift);

/**
 * Gives each local array addresses of its own, above those of the stack, for each place in the stack where its function
 * runs. They are the same in every thread. An object's `physical` is then its address in the stack.
 */
export class LocalArrays {
  private readonly objects: PlacedObject[] = [];
  private readonly bound = new Map<FunctionCode, Map<number, number[]>>();

  constructor(
    private readonly heap: Heap,
    /** The objects that are in the device's one table, whichever launch they belong to. */
    private readonly published: PlacedObject[],
  ) {}

  /** Puts this launch's arrays in the table, in place of another's. */
  publish(): void {
    for (const object of this.published.splice(0, Infinity, ...this.objects)) withdraw(this.heap, object);
    for (const object of this.objects) publish(this.heap, object);
    this.heap.setWord(STATE.arraysOwner, 0);
  }

  /** Tells generated code the addresses of the running function's arrays. */
  bind(code: FunctionCode): void {
    const { heap } = this;
    const stack = heap.word(STATE.stack);
    this.addressesOf(code, stack).forEach((address, i) => heap.setWord(ARRAY_ADDRESSES.start + 4 * i, address));
    heap.setWord(STATE.arraysOwner, code.entry);
    heap.setWord(STATE.arraysStack, stack);
  }

  near(address: number): PlacedObject | undefined {
    return this.objects[(address >>> LOCAL_TABLE.shift) - LOCAL_TABLE.first];
  }

  /** The address that a program uses for a byte of a frame, which differs from its place in the stack inside an array. */
  addressOf(code: FunctionCode, stack: number, offset: number): number {
    const arrays = [...code.arrays];
    const index = arrays.findIndex(([{ size }, start]) => offset >= start && offset < start + size);
    return index < 0 ? stack + offset : this.addressesOf(code, stack)[index] + offset - arrays[index][1];
  }

  private addressesOf(code: FunctionCode, stack: number): number[] {
    if (!this.bound.has(code)) this.bound.set(code, new Map());
    const byStack = this.bound.get(code)!;
    if (!byStack.has(stack))
      byStack.set(
        stack,
        [...code.arrays].map(([{ name, size }, offset]) => this.place(name, size, stack + offset)),
      );
    return byStack.get(stack)!;
  }

  /** When a deep recursion has used up the table, an array is bounded only by the stack. */
  private place(name: string, size: number, physical: number): number {
    const granule = LOCAL_TABLE.first + this.objects.length;
    if (granule === GRANULES) return physical;
    const address = granule * GRANULE + GRANULE / 4;
    const entries = [LOCAL_TABLE.start + ENTRY_BYTES * granule];
    this.objects.push({
      address: toGeneric('local', address),
      size,
      name,
      space: 'local',
      freed: false,
      physical,
      entries,
    });
    const object = this.objects[this.objects.length - 1];
    this.published.push(object);
    publish(this.heap, object);
    return address;
  }
}
