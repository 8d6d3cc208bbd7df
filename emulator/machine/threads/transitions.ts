import { countLanes, lanesOf, lowestLane } from '../../isa/lanes';
import { ACTIVITY, CALLEES, PC_STEP, REGION_SHIFT, ROW, STATE, WARP } from '../../jit/state';
import type { Cause, Faults } from '../faults';
import type { Machine } from '../machine';
import { systemCall } from '../system/system-calls';
import type { Block } from './block';
import { joinCollective } from './collectives';
import type { RunningGroup } from './groups';
import type { Scheduler } from './scheduler';
import type { Warp } from './warp';

const overflowAt = ({ depth }: RunningGroup): Cause => ({
  kind: 'stack-overflow',
  message: `stack overflow: calls are nested ${depth} deep. If the recursion does end, raise cudaLimitStackSize`,
});

/** What becomes of a group when generated code hands it back. */
export class Transitions {
  /** The launch cannot go on. */
  halted = false;
  /** The threads whose turn it is have failed an assertion. They stay until a debugger has had the chance to look at them. */
  doomed = false;
  lastPolled = 0;

  constructor(
    private readonly machine: Machine,
    private readonly scheduler: Scheduler,
    private readonly faults: Faults,
  ) {}

  branch(warp: Warp, group: RunningGroup): void {
    const { heap } = this.machine;
    const from = group.pc;
    const taken = warp.order.split(group, heap.word(STATE.taken));
    if (taken !== group) {
      group.pc += PC_STEP;
      warp.order.settle(group);
    }
    this.move(warp, taken, from, heap.word(STATE.target));
  }

  jump(warp: Warp, group: RunningGroup): void {
    const from = group.pc;
    const { entry, listing } = this.machine.code.functionAt(from)!;
    const { targets } = listing.slots[(from - entry) / PC_STEP];
    const strays = lanesOf(group.lanes).reduce(
      (found, lane) => (this.operand(warp, 0, lane) >>> 0 < targets.length ? found : found | (1 << lane)),
      0,
    );
    if (strays)
      return this.halt(warp, strays, {
        kind: 'invalid-access',
        message: 'the index of a brx.idx is beyond its list of labels',
      });
    this.byTarget(warp, group, (part, index) => this.move(warp, part, from, entry + PC_STEP * targets[index]));
  }

  callIndirectly(warp: Warp, group: RunningGroup): void {
    for (let rest = group.lanes; rest;) {
      const lane = lowestLane(rest);
      const problem = this.callProblem(warp, group, lane);
      if (problem) return this.halt(warp, 1 << lane, problem);
      rest &= ~this.lanesWith(warp, this.lanesWith(warp, rest, 0, this.operand(warp, 0, lane)), 1, 0);
    }
    this.byTarget(warp, group, (part, target) => {
      const { registerBytes, localBytes, argumentBytes } = this.machine.code.functionAt(target)!.frame;
      const known = CALLEES.start + CALLEES.bytes * ((target >> REGION_SHIFT) % CALLEES.count);
      this.machine.heap.words.set([target, argumentBytes, registerBytes, localBytes], known / 4);
      for (const lane of lanesOf(part.lanes))
        this.machine.heap.setWord(warp.order.returnCell(part.depth, lane), part.pc + 1);
      Object.assign(part, {
        pc: target,
        frame: part.frame - registerBytes,
        stack: part.stack - localBytes,
        depth: part.depth + 1,
      });
      warp.order.settle(part);
    });
  }

  overflow(warp: Warp, group: RunningGroup): void {
    this.halt(warp, group.lanes, overflowAt(group));
  }

  request(warp: Warp, group: RunningGroup): void {
    const request = this.machine.code.functionAt(group.pc)!.requests.get(group.pc)!;
    if (request.kind === 'trap')
      return this.halt(warp, group.lanes, { kind: 'trap', message: `the kernel ran a ${request.name} instruction` });
    if (request.kind === 'system' && !systemCall(request.name, warp, group.lanes, this.faults)) {
      this.doomed = true;
      return;
    }
    group.pc++;
    if (request.kind === 'collective') joinCollective(warp, group, request);
    else if (request.kind === 'system') warp.order.settle(group);
    else {
      warp.block.barrier(this.operand(warp, 0, lowestLane(group.lanes))).arrive(warp, group, request);
      this.scheduler.forgetCurrent();
    }
  }

  endDoomed(): void {
    if (!this.doomed) return;
    const warp = this.scheduler.next()!;
    this.doomed = false;
    warp.block.exit(warp, warp.order.next()!);
    warp.block.update(warp);
  }

  deadlock(block: Block): void {
    const waiting = new Map<string, number>();
    for (const { waitsFor, lanes } of block.warps.flatMap((warp) => warp.groups)) {
      waiting.set(waitsFor!, (waiting.get(waitsFor!) ?? 0) + countLanes(lanes));
    }
    const who = [...waiting].map(([reason, count]) => `${count} at ${reason}`).join(', ');
    const warp = block.warps.find(({ meeting }) => meeting) ?? block.warps[lowestLane(block.liveWarps)];
    const lanes = warp.groups.find((group) => !warp.meeting || group.lanes & warp.meeting)!.lanes;
    this.halt(warp, lanes, {
      kind: 'deadlock',
      message: `deadlock: every thread of the block waits for another (${who})`,
    });
  }

  private halt(warp: Warp, lanes: number, cause: Cause): void {
    this.faults.record(warp, lanes, () => cause);
    this.halted = true;
  }

  private move(warp: Warp, group: RunningGroup, from: number, to: number): void {
    group.pc = to;
    if (to <= from && this.yields()) {
      warp.block.rest(warp, group);
      this.scheduler.startTurn();
    }
    warp.order.settle(group);
  }

  /** At a back edge: lanes are waiting if two rounds have polled the same addresses and changed nothing. */
  private yields(): boolean {
    const { heap, clock } = this.machine;
    const idle = heap.word(STATE.activity) === ACTIVITY.polled;
    const waiting = idle && heap.word(STATE.polled) === this.lastPolled;
    if (idle) this.lastPolled = heap.word(STATE.polled);
    heap.setWord(STATE.activity, 0);
    heap.setWord(STATE.polled, 0);
    const expired = clock >= this.scheduler.turnEnd;
    // After a fault the grid runs on only to count, and a loop that has lost its way must not hold that up.
    if (this.faults.first && (waiting || expired)) this.halted = true;
    return waiting || expired;
  }

  private callProblem(warp: Warp, group: RunningGroup, lane: number): Cause | undefined {
    const [low, high, argumentBytes] = [0, 1, 2].map((row) => this.operand(warp, row, lane));
    const callee = high === 0 ? this.machine.code.functionAt(low) : undefined;
    if (callee?.entry !== low || callee.ptx.isKernel) {
      const address = ((BigInt(high) << 32n) | BigInt(low)).toString(16);
      return {
        kind: 'invalid-access',
        message: `invalid call of 0x${address}, which is not the address of a device function`,
      };
    }
    const { registerBytes, localBytes, argumentBytes: expected } = callee.frame;
    if (expected !== argumentBytes)
      return {
        kind: 'invalid-access',
        message: `invalid call of ${callee.name}, whose parameters differ from the call's`,
      };
    const fits =
      group.frame - registerBytes >= warp.field(WARP.floor) &&
      group.stack >= localBytes &&
      group.depth < warp.field(WARP.maxDepth);
    return fits ? undefined : overflowAt(group);
  }

  private byTarget(warp: Warp, group: RunningGroup, go: (part: RunningGroup, target: number) => void): void {
    warp.order.remove(group);
    for (let part; part !== group;) {
      const target = this.operand(warp, 0, lowestLane(group.lanes));
      go((part = warp.order.split(group, this.lanesWith(warp, group.lanes, 0, target))), target);
    }
  }

  private lanesWith(warp: Warp, lanes: number, row: number, value: number): number {
    let found = 0;
    for (let rest = lanes; rest; rest &= rest - 1)
      if (this.operand(warp, row, lowestLane(rest)) === value) found |= rest & -rest;
    return found;
  }

  private operand(warp: Warp, row: number, lane: number): number {
    return warp.field(WARP.exchange + ROW * row + 4 * lane);
  }
}
