import type { PlacedObject } from '../memory/objects';
import type { LaneAccess, WarpAccess } from './tracer';

type Draft = { -readonly [Key in keyof WarpAccess]: WarpAccess[Key] };

/** Gathers the global and shared accesses of one instruction, in objects that the next instruction uses again. */
export class WarpAccesses {
  private readonly drafts: Draft[] = [];
  private count = 0;
  /** The first draft of the present access. A generic one may need a draft for each space. */
  private first = 0;

  /** Some instructions make several accesses. */
  next(): void {
    this.first = this.count;
  }

  add({ lane, address, size, read, write }: LaneAccess, object: PlacedObject): void {
    const { space } = object;
    if (space !== 'global' && space !== 'shared') return;
    let index = this.first;
    while (index < this.count && this.drafts[index].space !== space) index++;
    const draft = (this.drafts[index] ??= { space, size, kind: 'load', lanes: 0, addresses: new Float64Array(32) });
    if (index === this.count) {
      this.count++;
      Object.assign(draft, { space, size, kind: !write ? 'load' : read ? 'atomic' : 'store', lanes: 0 });
    }
    draft.lanes |= 1 << lane;
    draft.addresses[lane] = space === 'shared' ? object.physical + (address - object.address) : address;
  }

  /** Gives each access once, in order. */
  take(): readonly WarpAccess[] {
    const taken = this.drafts.slice(0, this.count);
    this.count = this.first = 0;
    return taken;
  }
}
