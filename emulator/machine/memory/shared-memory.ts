import { RESERVED_SHARED, toGeneric } from '../../isa/address-map';
import { ENTRY_BYTES, SHARED_TABLE } from '../../jit/state';
import type { Variable } from '../../ptx/syntax';
import { alignUp } from '../../ptx/types';
import type { Heap } from './heap';
import { holds, publish, spread, withdraw, type PlacedObject } from './objects';

export interface PlacedVariable {
  readonly declaration: Variable;
  /** Generic. A shared variable's is the same in every block. */
  readonly address: number;
}

const GRANULE = 2 ** SHARED_TABLE.shift;
/** Addresses stay positive as signed numbers. */
const PLACE_BITS = 31 - SHARED_TABLE.shift;

const addressAt = (turn: number): number => toGeneric('shared', spread(turn, PLACE_BITS) * GRANULE + GRANULE / 4);
const granuleOf = (address: number): number => address >>> SHARED_TABLE.shift;

export const isDynamic = ({ linkage, size }: Variable): boolean => linkage === 'extern' && size === 0;

export const dynamicOffset = (staticBytes: number): number => alignUp(staticBytes, 16);

/** The offset of each static variable in a block's shared memory, and their end. */
export function sharedOffsets(variables: readonly PlacedVariable[]): number[] {
  const offsets = [];
  let end = 0;
  for (const { declaration } of variables) {
    offsets.push(isDynamic(declaration) ? end : (end = alignUp(end, declaration.alignment)));
    end += declaration.size;
  }
  return [...offsets, end];
}

/** The shared state space: where variables lie in it, and which of them the running kernel has. */
export class SharedMemory {
  private readonly granules = new Map<number, PlacedObject>();
  private turn = 0;

  private readonly reserved: PlacedObject;

  constructor(private readonly heap: Heap) {
    this.reserved = this.place(
      'the reserved shared memory',
      toGeneric('shared', RESERVED_SHARED.address),
      RESERVED_SHARED.size,
      -RESERVED_SHARED.size,
    );
  }

  /** Every `extern` array is the one dynamic allocation. */
  addressFor(variable: Variable): number {
    return addressAt(isDynamic(variable) ? 1 : 2 + (this.turn++ % (2 ** PLACE_BITS - 2)));
  }

  install(variables: readonly PlacedVariable[], dynamicBytes: number): void {
    for (const object of this.granules.values()) withdraw(this.heap, object);
    this.granules.clear();
    const offsets = sharedOffsets(variables);
    const dynamicStart = dynamicOffset(offsets[variables.length]);
    variables.forEach(({ declaration, address }, i) => {
      const [physical, size] = isDynamic(declaration) ? [dynamicStart, dynamicBytes] : [offsets[i], declaration.size];
      this.granules.set(granuleOf(address), this.place(declaration.name, address, size, physical));
    });
  }

  near(address: number): PlacedObject | undefined {
    return holds(this.reserved, address, 1) ? this.reserved : this.granules.get(granuleOf(address));
  }

  get objects(): PlacedObject[] {
    return [this.reserved, ...this.granules.values()];
  }

  ofEntry(entry: number): PlacedObject {
    return this.objects.find(({ entries }) => entries[0] === entry)!;
  }

  nearest(address: number): PlacedObject | undefined {
    return [...this.granules.values()].sort((a, b) => Math.abs(a.address - address) - Math.abs(b.address - address))[0];
  }

  private place(name: string, address: number, size: number, physical: number): PlacedObject {
    const entries = [SHARED_TABLE.start + ENTRY_BYTES * granuleOf(address)];
    const object = { address, size, physical, name, space: 'shared', entries, freed: false } as const;
    publish(this.heap, object);
    return object;
  }
}
