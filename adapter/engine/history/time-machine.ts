import { UserError } from '../../errors';
import { displayName } from '../../symbols/index';
import { placeEverywhere } from '../breakpoints/placement';
import type { Run } from '../control/run';
import type { StepKind, StepUnit } from '../control/step-plans';
import { linearIndex, type FocusRequest, type Thread } from '../control/threads';
import { formatThreadAt, WARP_SIZE } from '../lanes';
import type { WatchTarget } from '../watchpoints/targets';
import { originSearch } from './origins';
import type { Landing, Stage } from './stage';
import { landOnStart, planStepBack, reverseContinue, stepBack } from './step-back';
import { findArrival } from './thread-search';
import type { Answer, Travel } from './travel';
import { WriteSearch, type WriteList } from './writes';

const WRITES = { listed: 100, most: 10_000 };

/**
 * What a user can ask of history, at a stop. A refusal is thrown at once. Until a search is over the program counts as
 * running, and a pause cancels it.
 */
export class TimeMachine {
  private readonly stage: Stage;
  private listed: { readonly future: number; readonly visits: readonly (() => Promise<Landing>)[] } | undefined;

  constructor(
    private readonly run: Run,
    private readonly travel: Travel,
  ) {
    this.stage = travel.stage;
  }

  reverseContinue(): void {
    this.explainOnHost(this.run.requireStop().cause.thread);
    this.travel.move((before) => reverseContinue(this.stage, before));
  }

  /** Follows the thread's focus lane, from frame `level` of its stack. `out` goes to the call of that frame. */
  stepBack(threadId: number, kind: StepKind, unit: StepUnit = 'line', level = 0): void {
    const stop = this.run.requireStop();
    const thread = this.run.threads.get(threadId);
    const { warp } = thread;
    this.explainOnHost(thread);
    const { program, threads } = this.run;
    const gait = planStepBack(program, kind, unit, warp ? stop.stack(thread).slice(level) : []);
    const lane = warp ? threads.laneOf(warp) : 0;
    this.travel.move((before) => stepBack(this.stage, before, { warp, lane }, gait));
  }

  /** Goes to just after the last write by a thread. If the host wrote last, or nothing did, it says so and stays. */
  lastWrite(target: WatchTarget): Promise<Answer> {
    const search = new WriteSearch(this.stage, target, this.run.requireStop());
    return this.travel.search((before) => search.last(before));
  }

  /** The writes up to this stop, which stays as it is. */
  listWrites(target: WatchTarget, limit = WRITES.listed): Promise<WriteList> {
    if (!Number.isInteger(limit) || limit < 1 || limit > WRITES.most)
      throw new UserError(`A list can have 1 to ${WRITES.most} writes, and not ${limit}.`);
    const search = new WriteSearch(this.stage, target, this.run.requireStop());
    const { future } = this.travel;
    let list: WriteList | undefined;
    const searching = this.travel.search(async (before) => {
      const { visits, ...found } = await search.list(before, limit);
      [list, this.listed] = [found, { future, visits }];
      return '';
    });
    return searching.then(({ message }) => list ?? { writes: [], note: message });
  }

  /** Goes to an entry of the latest list, counted from 0. */
  visitWrite(index: number): Promise<Answer> {
    if (!this.listed) throw new UserError('No writes have been listed.');
    const { future, visits } = this.listed;
    if (future !== this.travel.future) throw new UserError('The past has been changed since. List the writes again.');
    if (!Number.isInteger(index) || !visits[index])
      throw new UserError(`The list has no such write. It has ${visits.length}.`);
    return this.travel.search(visits[index]);
  }

  /** From a race to its other access, or from an uninitialised value to its load. */
  goToOrigin(): Promise<Answer> {
    return this.travel.search(originSearch(this.stage, this.run.requireStop().cause.finding));
  }

  /** Goes to the first line of a launch that has begun. They count from 1. */
  goToLaunch(id: number): Promise<Answer> {
    const { history } = this.stage.timeline;
    const launches = history.launches();
    const launch = launches.find((other) => other.id === id);
    if (!launch) {
      const held = launches.length > 0 ? `launches ${launches[0].id} to ${launches.at(-1)!.id}` : 'none';
      throw new UserError(`Launch ${id} is not in history, which holds ${held}.`);
    }
    return this.travel.search(() => landOnStart(this.stage, launch.start, history.present));
  }

  /** Goes to a thread's first arrival at the present line. What the request leaves out is as in the focus. */
  goToThread(request: Pick<FocusRequest, 'block' | 'thread' | 'lane'>): Promise<Answer> {
    const stop = this.run.requireStop();
    const { source, code } = stop.frame();
    if (!code) throw new UserError('The focus is on the host, so there is no line to go to in another thread.');
    const { warp, lane, pc } = code.frame;
    const { launch } = warp.block;
    const block = request.block ?? warp.block.index;
    const given = linearIndex('thread', request.thread ?? warp.threadIndex(lane), launch.shape.block);
    const wanted = {
      ...{ launch, block: linearIndex('block', block, launch.shape.grid) },
      ...{ warp: Math.floor(given / WARP_SIZE), lane: request.lane ?? given % WARP_SIZE },
    };
    this.run.threads.requireLane(warp.block.warps[wanted.warp], wanted.lane);
    const pcs = source ? placeEverywhere(this.run.program, source) : [pc & ~1];
    const who = formatThreadAt(block, warp.block.warps[wanted.warp].threadIndex(wanted.lane));
    const where = source ? `line ${source.line}` : 'this instruction';
    return this.travel.search(async () => {
      const landing = await findArrival(this.stage, wanted, pcs);
      if (landing) return landing;
      if (this.travel.scout.trouble || launch.failedAt !== undefined)
        return `The launch fails before ${who} reaches ${where}.`;
      if (this.stage.timeline.history.oldest > launch.start)
        return `In what is left of history, ${who} does not reach ${where}.`;
      return `In this launch of ${displayName(launch.kernel.name)}, ${who} never reaches ${where}.`;
    });
  }

  private explainOnHost({ warp }: Thread): void {
    if (warp || this.run.whilePast() || this.run.stop?.cause.reason === 'exit') return;
    this.stage.log(['Only the device runs backwards. The host program waits where it is.']);
  }
}
