import { lanesOf } from '../isa/lanes';
import type { AccessForm } from '../jit/routines/access-routine';
import { ROW, ROWS, SHADOW_ROWS, WARP } from '../jit/state';
import type { HappensBefore } from './happens-before';
import { CELL, IN_FLIGHT, META, SAME_VALUE, SITES } from './records';
import type { ShadowPool } from './shadow-pool';
import type { Signals } from './signals';
import { isIdempotent, type Site, type Sites } from './sites';
import type { CheckedAccess, CheckedMachine } from './subjects';
import type { Explanation, Violations } from './violations';

/** An earlier access that generated code could not show to be ordered before the running one. */
export interface Conflict {
  readonly access: CheckedAccess;
  readonly form: AccessForm;
  readonly site: Site;
  readonly lane: number;
  readonly cell: number;
  /** One of `CELL`'s offsets. */
  readonly record: number;
}

interface Earlier {
  readonly epoch: number;
  readonly thread: number;
  readonly block: number;
  readonly site: Site;
  readonly wrote: boolean;
  readonly distance: 'warp' | 'block' | 'grid';
}

const ADVICE = {
  warp: 'Lanes of a warp need not run in step: put __syncwarp() between the two',
  warps:
    'Lanes of a warp need not run in step: put __syncthreads() between the two, or __syncwarp() if no other warp shares the data',
  block: 'Put __syncthreads() between the two, or make both atomic',
  grid: 'Blocks run in any order: make both atomic, order them with __threadfence() and an atomic flag, or use two launches',
  crowd: 'Several threads write it here: use an atomic, or give each thread a place of its own',
  scope: 'An atomic of block scope is atomic only within its block: use one of device scope',
  volatile: 'volatile does not keep lanes in step since Volta: put __syncwarp() between the two',
  copy: 'The copy is asynchronous: its thread must wait for it first',
} as const;

const isAtomic = ({ scope, volatile }: Site): boolean => scope !== undefined && !volatile;
/** A stale value only costs the reader an atomic that it could have left out. */
const spares = (read: Site, update: Site): boolean => read.peeks && isIdempotent(update.opcode);
const verb = (site: Site, wrote: boolean): string =>
  /^(atom|red)/.test(site.opcode) ? 'atomic update' : wrote ? 'write' : 'read';

/** Volatile accesses race like any others, except where they are how one thread signals another. */
function severityOf(
  a: Site,
  b: Site,
  aWrote: boolean,
  { wrote: bWrote, distance }: Earlier,
): Explanation['severity'] | undefined {
  if (!a.volatile && !b.volatile) return 'error';
  const leansOnLockstep = distance === 'warp' && !isAtomic(a) && !isAtomic(b);
  if (!a.scope || !b.scope) return leansOnLockstep ? 'warning' : 'error';
  const sides = [
    { site: a, wrote: aWrote },
    { site: b, wrote: bWrote },
  ];
  const loops = sides.flatMap(({ site, wrote }) => (!wrote || isAtomic(site) ? [site.loop] : []));
  const withAtomic = isAtomic(a) || isAtomic(b);
  if (
    loops.includes('waiting') ||
    (withAtomic && sides.some(({ site, wrote }) => site.volatile && (site.fenced || !wrote)))
  )
    return undefined;
  return leansOnLockstep || loops.includes('working') ? 'warning' : 'error';
}

/** `crowded` says that several lanes of this very instruction write the address, which no barrier can mend. */
function causeOf(
  site: Site,
  earlier: Earlier,
  severity: Explanation['severity'],
  crowded: boolean,
  warps: number,
): keyof typeof ADVICE {
  if (earlier.epoch === IN_FLIGHT) return 'copy';
  if (isAtomic(site) && isAtomic(earlier.site)) return 'scope';
  if (!site.scope && (crowded || site === earlier.site)) return 'crowd';
  if (earlier.distance !== 'warp') return earlier.distance;
  return severity === 'warning' ? 'volatile' : warps > 1 ? 'warps' : 'warp';
}

/** Decides the conflicts that generated code leaves, and reports those that are races. */
export class Races {
  constructor(
    private readonly machine: CheckedMachine,
    private readonly pool: ShadowPool,
    private readonly sites: Sites,
    private readonly order: HappensBefore,
    private readonly signals: Signals,
    private readonly violations: Violations,
  ) {}

  /** Returns zero to go on, `SAME_VALUE`, or an exit. */
  decide(conflict: Conflict): number {
    const { access, form, site, lane, record } = conflict;
    const earlier = this.earlier(conflict, record);
    if (!earlier || this.isOrdered(conflict, earlier)) return 0;
    if (form.kind === 'store' && earlier.wrote && this.storesSameValue(conflict)) return SAME_VALUE;
    const writes = form.kind === 'store' || form.kind === 'atomic';
    const severity = earlier.epoch === IN_FLIGHT ? 'error' : severityOf(site, earlier.site, writes, earlier);
    if (!severity) return 0;
    const key = Math.min(site.id, earlier.site.id) * SITES + Math.max(site.id, earlier.site.id);
    return this.violations.report(key, access.warp, 1 << lane, () => this.explain(conflict, earlier, writes, severity));
  }

  private earlier({ cell, access: { warp } }: Conflict, record: number): Earlier | undefined {
    const { heap } = this.machine;
    const [epoch, meta] = [heap.word(cell + record), heap.word(cell + record + 4)];
    const site = this.sites.get(meta >>> META.siteShift);
    const thread = meta & META.thread;
    const block = epoch === IN_FLIGHT ? warp.block.linearIndex : this.order.blockAt(epoch >>> 0);
    const distance = block !== warp.block.linearIndex ? 'grid' : thread >> 5 === warp.index ? 'warp' : 'block';
    return site && { epoch, thread, block, site, wrote: record === CELL.write, distance };
  }

  private isOrdered(conflict: Conflict, earlier: Earlier): boolean {
    const { access, lane, site } = conflict;
    const precedes = ({ thread, epoch }: Earlier): boolean =>
      this.order.precedes(thread, epoch >>> 0, access.warp, lane);
    if (earlier.epoch === IN_FLIGHT) return site === earlier.site && earlier.thread === 32 * access.warp.index + lane;
    if (earlier.distance !== 'grid' && site.info & earlier.site.info & META.blockAtomic) return true;
    if (spares(site, earlier.site) || spares(earlier.site, site)) return true;
    // The whole warp makes these accesses together.
    if (earlier.distance === 'warp' && [site, earlier.site].some(({ opcode }) => /^(?:ldmatrix|wmma)/.test(opcode)))
      return true;
    if (precedes(earlier)) return true;
    // A thread that has seen a flag may then read or reset it in the ordinary way.
    const sawIt = (read: Earlier | undefined): boolean =>
      !!read?.site.scope && read.epoch >>> 0 >= earlier.epoch >>> 0 && precedes(read);
    const isFlag = earlier.wrote && earlier.site.scope && (isAtomic(earlier.site) || earlier.site.fenced);
    if (!isFlag || isAtomic(site)) return false;
    if (this.signals.hasAwaited(access, lane, earlier.epoch >>> 0)) return true;
    return !site.scope && [CELL.read, CELL.otherRead].some((record) => sawIt(this.earlier(conflict, record)));
  }

  /** Lanes of one store are checked before any has stored, so the value to compare with may be a lower lane's. */
  private storesSameValue({ access, form, lane, cell }: Conflict): boolean {
    const { heap } = this.machine;
    const { warp, displacement } = access;
    const address = (heap.word(ROWS.address + 4 * lane) + displacement) >>> 0;
    let lower = lane - 1;
    while (lower >= 0 && !this.isAt(access, lower, address)) lower--;
    const cells = this.pool.cellsOf(address, form.bytes);
    const size = form.bytes / cells.length;
    const tainted = form.shadowed && warp.field(WARP.tainted) !== 0;
    for (let i = size * cells.indexOf(cell), end = i + size; i < end; i++) {
      const inRows = (which: number): number => ROW * (i >> 2) + 4 * which + (i & 3);
      const other = heap.bytes[lower < 0 ? address + i : ROWS.data + inRows(lower)];
      const padding = tainted ? heap.bytes[SHADOW_ROWS.bits + inRows(lane)] : 0;
      if ((heap.bytes[ROWS.data + inRows(lane)] ^ other) & ~padding) return false;
    }
    return true;
  }

  private isAt({ lanes, displacement }: CheckedAccess, lane: number, physical: number): boolean {
    const address = (this.machine.heap.word(ROWS.address + 4 * lane) + displacement) >>> 0;
    return ((lanes >>> lane) & 1) === 1 && address === physical;
  }

  private lanesAt(access: CheckedAccess, physical: number): number[] {
    return lanesOf(access.lanes).filter((lane) => this.isAt(access, lane, physical));
  }

  private explain(
    { access, form, site, lane }: Conflict,
    earlier: Earlier,
    writes: boolean,
    severity: Explanation['severity'],
  ): Explanation {
    const { machine } = this;
    const physical = (machine.heap.word(ROWS.address + 4 * lane) + access.displacement) >>> 0;
    const [object, address] = machine.objectAt(access.warp, access.place, physical);
    const { space } = object;
    const who = machine.threadAt(earlier.block, earlier.thread);
    const other = `thread (${who.thread.join()})${earlier.distance === 'grid' ? ` of block (${who.block.join()})` : ''}`;
    const cause = causeOf(
      site,
      earlier,
      severity,
      writes && this.lanesAt(access, physical).length > 1,
      access.warp.block.warps.length,
    );
    const [own, theirs] = [verb(site, writes), verb(earlier.site, earlier.wrote)];
    return {
      kind: 'data-race',
      severity,
      message: `this ${own} of ${space} memory is not ordered with the ${theirs} by ${other}. ${ADVICE[cause]}`,
      access: { write: writes, address, size: form.bytes, space, object },
      related: [{ message: `the ${theirs} by ${other}`, stack: earlier.site.stack, ...who }],
    };
  }
}
