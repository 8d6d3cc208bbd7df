import { alignUp } from '../../ptx/types';
import type { Machine } from '../machine';
import type { Allocation, GlobalMemory } from './global-memory';
import { holds } from './objects';

const NAME = 'the block from malloc';
/** What a block takes from the limit: as on a GPU, a little more than its size. */
const costOf = (size: number): number => alignUp(size, 16) + 16;

/** What kernels allocate with `malloc` and `new`. Each block is an allocation of its own, so its bounds hold. */
export class MallocHeap {
  /** What `cudaLimitMallocHeapSize` sets. */
  limit = 8 * 2 ** 20;
  private used = 0;

  private readonly memory: GlobalMemory;

  constructor(private readonly machine: Machine) {
    this.memory = machine.global;
  }

  /** Gives a null pointer if the heap is full. */
  allocate(size: number): number {
    const block =
      this.used + costOf(size) <= this.limit ? this.memory.allocate(size, { name: NAME, unwritten: true }) : undefined;
    if (block) this.charge(costOf(size));
    return block?.address ?? 0;
  }

  /** Returns what is wrong with the pointer, if it cannot be freed. */
  free(address: number): string | undefined {
    const object = this.memory.near(address);
    if (object?.name !== NAME) return 'the pointer is not from malloc or new in device code';
    if (object.freed) return 'the block has already been freed';
    if (object.address !== address)
      return `the pointer is ${holds(object, address, 1) ? 'inside' : 'outside'} its block, and must be its start`;
    this.release(object as Allocation);
    return undefined;
  }

  /** Frees every block. */
  reset(): void {
    for (const block of [...this.memory.allocations()]) if (block.name === NAME) this.release(block);
    this.charge(-this.used);
  }

  private charge(bytes: number): void {
    this.used += bytes;
    this.machine.recorder?.journal.record({ undo: () => (this.used -= bytes), redo: () => (this.used += bytes) });
  }

  private release(block: Allocation): void {
    this.charge(-costOf(block.size));
    this.memory.free(block);
  }
}
