import { lanesOf } from '../isa/lanes';
import { ENTRY, ROW, ROWS, STATE, WARP } from '../jit/state';
import { Clock } from './clock';
import type { HappensBefore, Knowledge } from './happens-before';
import { RELEASE_HASH } from './records';
import type { Site } from './sites';
import type { CheckedAccess, CheckedBlock, CheckedHeap, CheckedWarp } from './subjects';

type Scope = 'block' | 'device';
const SCOPES_WITHIN: Readonly<Record<Scope, readonly Scope[]>> = { block: ['block'], device: ['block', 'device'] };

/** A thread's last compare-and-swap, in case it took a lock. */
interface Swap {
  readonly address: number;
  readonly expected: number;
  readonly epoch: number;
  /** The fences since, and what the first of each scope will acquire. */
  readonly fences: Record<Scope, number>;
  readonly offered: Record<Scope, Clock | undefined>;
}

class ThreadSignals {
  /** As of its last fence of each scope. A flag that it sets releases that much. */
  readonly fenced: Partial<Record<Scope, Knowledge>> = {};
  swap: Swap | undefined;
  /** Its last read in a loop that waits. */
  awaited: { readonly address: number; readonly epoch: number } | undefined;
}

/** The fences that threads have run before they met. A flag that any of them sets afterwards releases these too. */
type Relayed = Partial<Record<Scope, Clock>>;

class WarpSignals {
  /** As of the last fence of any lane since the block met. */
  readonly fenced: Partial<Record<Scope, Knowledge>> = {};
  readonly relayed: Relayed = {};
}

class BlockSignals {
  readonly warps = new Map<CheckedWarp, WarpSignals>();
  readonly relayed: Relayed = {};
  readonly threads: (ThreadSignals | undefined)[] = [];
  /** By physical address, and for a barrier that counts threads by its number. */
  readonly clocks = new Map<number, Clock>();

  threadOf(warp: CheckedWarp, lane: number): ThreadSignals {
    return (this.threads[32 * warp.index + lane] ??= new ThreadSignals());
  }
}

/**
 * Order between threads through memory: a fence and a strong write release, and a strong read acquires. A reader needs
 * no fence of its own, since the usual last-block reduction has none. A lock taken by compare-and-swap does need one.
 */
export class Signals {
  private readonly blocks = new Map<CheckedBlock, BlockSignals>();
  private readonly deviceClocks = new Map<number, Clock>();

  constructor(
    private readonly heap: CheckedHeap,
    private readonly order: HappensBefore,
  ) {
    heap.setWord(STATE.released, 0);
  }

  knows(block: CheckedBlock): boolean {
    return this.blocks.has(block);
  }

  endBlock(block: CheckedBlock): void {
    this.blocks.delete(block);
  }

  fence(warp: CheckedWarp, lanes: number, scope: Scope): void {
    this.heap.setWord(warp.address + WARP.fenced, 1);
    this.order.fence(warp);
    const block = this.blockOf(warp);
    const { warps } = block;
    if (!warps.has(warp)) warps.set(warp, new WarpSignals());
    const ofWarp = warps.get(warp)!.fenced;
    for (const lane of lanesOf(lanes)) {
      const { fenced, swap } = block.threadOf(warp, lane);
      if (swap) this.guard(warp, lane, swap, scope);
      fenced.block = ofWarp.block = this.order.knowledge(warp, lane);
      if (scope === 'device') fenced.device = ofWarp.device = fenced.block;
    }
  }

  /** Lanes of the warp have met. */
  syncWarp(warp: CheckedWarp): void {
    const signals = this.blocks.get(warp.block)?.warps.get(warp);
    if (signals) this.relay(warp, signals, signals.relayed);
  }

  /** Threads of the block have met. */
  barrier(block: CheckedBlock): void {
    const signals = this.blocks.get(block);
    if (!signals?.warps.size) return;
    for (const [warp, ofWarp] of signals.warps) this.relay(warp, ofWarp, signals.relayed);
    signals.warps.clear();
    for (const { address } of block.warps) this.heap.setWord(address + WARP.fenced, 1);
  }

  access({ warp, lanes, displacement, place }: CheckedAccess, site: Site, reads: boolean, writes: boolean): void {
    const { heap, order } = this;
    const block = this.blockOf(warp);
    const isSwap = site.opcode.includes('.cas.');
    const acquires = reads && (!isSwap || site.acquires) && !site.opcode.startsWith('red');
    const releases = writes && (site.releases || warp.field(WARP.fenced) !== 0);
    const bit = 1 << (Math.imul(heap.word(place + ENTRY.start), RELEASE_HASH) >>> 27);
    if (releases) heap.setWord(STATE.released, heap.word(STATE.released) | bit);
    for (const lane of lanesOf(lanes)) {
      const address = (heap.word(ROWS.address + 4 * lane) + displacement) >>> 0;
      const epoch = order.advance();
      const inBlock = block.clocks.size > 0 ? block.clocks.get(address) : undefined;
      const onDevice = site.scope === 'device' ? this.deviceClocks.get(address) : undefined;
      if (acquires && inBlock) order.acquire(warp, lane, inBlock, epoch);
      if (acquires && onDevice) order.acquire(warp, lane, onDevice, epoch);
      if (reads && site.loop === 'waiting') block.threadOf(warp, lane).awaited = { address, epoch };
      if (releases) this.release(warp, lane, address, site);
      if (isSwap && !site.acquires)
        block.threadOf(warp, lane).swap = {
          address,
          expected: heap.word(ROWS.data + 4 * lane),
          epoch,
          fences: { block: 0, device: 0 },
          offered: { block: inBlock, device: onDevice },
        };
    }
  }

  /** Whether a lane has waited on the address that it now uses, since some epoch. */
  hasAwaited({ warp, displacement }: CheckedAccess, lane: number, since: number): boolean {
    const awaited = this.blocks.get(warp.block)?.threads[32 * warp.index + lane]?.awaited;
    return (
      awaited?.address === (this.heap.word(ROWS.address + 4 * lane) + displacement) >>> 0 && awaited.epoch >= since
    );
  }

  /** For a barrier that not all threads take part in. */
  arrive(warp: CheckedWarp, lanes: number, barrier: number): void {
    this.order.advance();
    this.barrier(warp.block);
    for (const lane of lanesOf(lanes))
      this.order.release(warp, lane, this.order.knowledge(warp, lane), this.clockFor(warp, 'block', barrier));
  }

  pass(warp: CheckedWarp, lanes: number, barrier: number): void {
    for (const lane of lanesOf(lanes))
      this.order.acquire(warp, lane, this.clockFor(warp, 'block', barrier), this.order.epoch);
  }

  /** The first fence after a compare-and-swap acquires what that was offered. */
  private guard(warp: CheckedWarp, lane: number, swap: Swap, scope: Scope): void {
    for (const each of SCOPES_WITHIN[scope]) {
      const offered = swap.fences[each]++ === 0 && swap.offered[each];
      if (offered) this.order.acquire(warp, lane, offered, swap.epoch);
    }
  }

  private relay(warp: CheckedWarp, { fenced }: WarpSignals, relayed: Relayed): void {
    for (const scope of SCOPES_WITHIN.device)
      if (fenced[scope]) this.order.releaseWarp(warp, fenced[scope], (relayed[scope] ??= new Clock()));
  }

  private release(warp: CheckedWarp, lane: number, address: number, site: Site): void {
    const { heap, order } = this;
    const block = this.blockOf(warp);
    const { fenced, swap } = block.threadOf(warp, lane);
    const stored = heap.word(ROWS.data + (site.opcode.includes('.cas.') ? ROW : 0) + 4 * lane);
    const unlocks = swap?.address === address && swap.expected === stored && /^st|\.(?:exch|cas)\./.test(site.opcode);
    for (const scope of SCOPES_WITHIN[site.scope!]) {
      const known = site.releases ? order.knowledge(warp, lane) : fenced[scope];
      // With no fence after taking the lock, what followed could have happened before it, and the lock does not cover it.
      const unguarded = unlocks && swap.fences[scope] < (site.releases ? 1 : 2);
      if (known)
        order.release(warp, lane, known, this.clockFor(warp, scope, address), unguarded ? swap.epoch : undefined);
      for (const relayed of [block.relayed[scope], block.warps.get(warp)?.relayed[scope]])
        if (relayed) this.clockFor(warp, scope, address).link(relayed, order.epoch, order.epoch);
    }
  }

  private clockFor(warp: CheckedWarp, scope: Scope, key: number): Clock {
    const clocks = scope === 'device' ? this.deviceClocks : this.blockOf(warp).clocks;
    if (!clocks.has(key)) clocks.set(key, new Clock());
    return clocks.get(key)!;
  }

  private blockOf({ block }: CheckedWarp): BlockSignals {
    if (!this.blocks.has(block)) this.blocks.set(block, new BlockSignals());
    return this.blocks.get(block)!;
  }
}
