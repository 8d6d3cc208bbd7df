import { lowestLane } from '../isa/lanes';
import type { FunctionCode } from '../jit/analysis/function-code';
import type { LocalUse } from '../jit/analysis/local-use';
import type { CheckHooks } from '../jit/region/instrumentation';
import type { AccessForm } from '../jit/routines/access-routine';
import type { RotaChecks } from '../jit/routines/rota';
import { STATE, WARP } from '../jit/state';
import { load, when } from '../jit/wasm/code';
import type { Callable } from '../jit/wasm/function';
import type { Instruction } from '../ptx/syntax';
import { AccessCheck, SITE_CACHE, type CheckCalls } from './access-check';
import { AccessLogs } from './access-log';
import type { PageCalls } from './cell-code';
import { shuffleRoutine } from './definedness-code';
import { ORDER_CODE } from './happens-before';
import { LaunchChecks, type DeviceChecks } from './launch-checks';
import { META, SITE_FLAGS } from './records';
import { ShadowPool } from './shadow-pool';
import { Sites, slotOf, type Site } from './sites';
import type { CheckedAccess, CheckedMachine } from './subjects';
import type { Violations } from './violations';
import { warpSyncRoutine } from './warp-sync-code';
import { WrittenBytes } from './written-bytes';

/** An entry has room for twice as many. */
const LAST_EPOCH = 2 ** 29;

/** The race and definedness checks of one device, as generated code calls them. */
export class Checks implements CheckHooks, DeviceChecks {
  readonly pool: ShadowPool;
  readonly logs: AccessLogs;
  readonly written: WrittenBytes;
  readonly syncWarp: Callable;
  readonly shuffle: Callable;
  readonly rota: RotaChecks;
  sites = new Sites();
  private launch!: LaunchChecks;
  private readonly pages: PageCalls;
  private readonly siteCache: number;
  private readonly routines = new Map<string, Callable>();

  constructor(
    readonly machine: CheckedMachine,
    readonly localUse: (code: FunctionCode) => LocalUse,
  ) {
    this.pool = new ShadowPool(machine.heap);
    this.pages = { table: this.pool.table, page: (physical, shift) => this.pool.entryFor(physical, shift) };
    this.logs = new AccessLogs(machine.heap, this.pages);
    // A replay leaves the log alone.
    const forget = when(load(STATE.findRaces), this.logs.shared.clearing);
    this.rota = { barrier: [ORDER_CODE.barrier, forget], turn: [ORDER_CODE.turn, forget] };
    this.written = new WrittenBytes(machine.heap);
    this.siteCache = machine.heap.allocate(8 * SITE_CACHE, true)!;
    this.shuffle = shuffleRoutine(machine.heap.memory);
    this.syncWarp = warpSyncRoutine(machine.heap.memory, (lanes, pc) => {
      this.launch.syncWarp(machine.enter(pc), lanes);
      return 0;
    });
  }

  /** Between launches the tables start afresh if they are half full, so that no launch is likely to fill them. */
  begin(violations: Violations, replays: boolean): LaunchChecks {
    const { heap } = this.machine;
    heap.setWord(STATE.undefinedLanes, 0);
    if (replays) return new LaunchChecks(this, violations, undefined);
    if (heap.word(STATE.epoch) >>> 0 > LAST_EPOCH) {
      this.pool.releaseAll();
      heap.setWord(STATE.epoch, 0);
    }
    if (this.sites.crowded) {
      this.sites = new Sites();
      heap.bytes.fill(0, this.siteCache, this.siteCache + 8 * SITE_CACHE);
    }
    this.logs.beginLaunch();
    const launch = new LaunchChecks(this, violations, this.logs);
    this.pool.since = launch.order.epoch;
    this.pool.forgot = false;
    return launch;
  }

  resume(launch: LaunchChecks): void {
    this.launch = launch;
  }

  accessCheck(form: AccessForm): Callable {
    const key = `${form.kind} ${form.bytes} ${form.shadowed}`;
    if (!this.routines.has(key))
      this.routines.set(key, new AccessCheck(form, this.callsFor(form)).instantiate(this.machine.heap.memory));
    return this.routines.get(key)!;
  }

  readonly undefinedUse = (pc: number): number =>
    this.launch.definedness.use(this.machine.enter(pc), this.instructionAt(pc).opcode);

  readonly fence = (lanes: number, pc: number): number => {
    const [warp, instruction] = [this.machine.enter(pc), this.instructionAt(pc)];
    if (instruction.opcode.startsWith('cp')) this.launch.copies.control(warp, lanes, instruction);
    else if (!instruction.opcode.includes('proxy'))
      this.launch.signals.fence(warp, lanes, instruction.opcode.includes('.cta') ? 'block' : 'device');
    return 0;
  };

  private instructionAt(pc: number): Instruction {
    const code = this.machine.functionAt(pc);
    return code.listing.slots[slotOf({ function: code, pc })].instruction;
  }

  private callsFor(form: AccessForm): CheckCalls {
    const writes = form.kind === 'store' || form.kind === 'atomic';
    const withSite =
      (run: (access: CheckedAccess, site: Site, rest: number[]) => number): Callable =>
      (lanes, pc, displacement, place, info, ...rest) => {
        const access = { warp: this.machine.enter(pc), lanes, displacement, place };
        return run(access, this.sites.get(info >>> META.siteShift)!, rest);
      };
    return {
      ...this.pages,
      logs: this.logs,
      siteCache: this.siteCache,
      site: (lanes, pc, _displacement, _place, hash) => {
        const warp = this.machine.enter(pc);
        return this.sites.find(hash, () => warp.frames(lowestLane(lanes)), warp.field(WARP.fenced) !== 0, writes).info;
      },
      conflict: withSite((access, site, [lane, cell, record]) =>
        this.launch.races.decide({ access, form, site, lane, cell: cell >>> 0, record }),
      ),
      taint: withSite(({ warp }) => (this.launch.definedness.taint(warp), 0)),
      moveShadows: withSite((access, site) => this.launch.definedness.move(access, form, site)),
      synchronise: withSite((access, site) => {
        if (site.info & SITE_FLAGS.asynchronous) this.launch.copies.start(access, form.bytes);
        else this.launch.signals.access(access, site, form.kind !== 'store', writes);
        return 0;
      }),
    };
  }
}
