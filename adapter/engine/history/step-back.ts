import { lowestLane, type Launch, type Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import { callDepth, isLanding, stepToOwnCode, type StepKind, type StepUnit } from '../control/step-plans';
import { HOST, threadOf } from '../control/threads';
import type { Program, StackFrame } from '../inspection/program';
import { hasLane } from '../lanes';
import { stopProbe, type PastStop } from './past-stops';
import type { Landing, Stage } from './stage';
import { momentAt, timeOf } from './timeline';

/** An instruction that the followed lane was about to run. */
interface Footstep {
  readonly moment: number;
  readonly pc: number;
  readonly depth: number;
}

/** Chooses among a lane's footsteps. */
export interface Gait {
  /** The deepest call to look into. */
  readonly depth: number;
  /** The frames to stay in, unless it may enter others. */
  readonly instances?: ReadonlySet<object | undefined>;
  accepts(footstep: Footstep): boolean;
  /** With this, the step goes on back to where the line of the footstep that it has accepted began. */
  lineOf?(footstep: Footstep): unknown[];
}

/** Enough for any prologue. In warp instructions. */
const PROLOGUE = 2000;

function byLine(program: Program, depth: number, instances?: Gait['instances']): Gait {
  const { symbols, sources } = program;
  return {
    ...{ depth, instances },
    accepts: ({ pc }) => isLanding(program, pc),
    lineOf({ pc, depth: own }): unknown[] {
      if (program.ptxLineAt(pc)) return [own, pc];
      const frames = symbols.framesAt(pc).filter(({ source }) => sources.isOwn(source));
      const frame = instances ? (frames.find(({ instance }) => instances.has(instance)) ?? frames.at(-1)) : frames[0];
      return [own, frame?.instance, frame?.source?.line];
    },
  };
}

/** `stack` is the lane's, from the frame to step in. It is empty for the host. */
export function planStepBack(program: Program, kind: StepKind, unit: StepUnit, whole: readonly StackFrame[]): Gait {
  const own = unit === 'line' ? whole.findIndex(({ library }) => !library) : 0;
  const stack = whole.slice(Math.max(own, 0));
  const depth = kind === 'in' || own < 0 || stack.length === 0 ? Infinity : callDepth(stack);
  const instances = new Set(stack.slice(Number(kind === 'out')).map(({ code }) => code?.instance));
  if (kind === 'out') {
    if (stack.length < 2) throw new UserError('This is the outermost frame, so there is no call to go back to.');
    const { instance } = stack[0].code!;
    const isOutside = (at: Footstep): boolean =>
      at.depth < depth || program.symbols.framesAt(at.pc).every((frame) => frame.instance !== instance);
    return {
      instances,
      depth: callDepth(stack.slice(1)),
      accepts: (at) => isOutside(at) && (stack[1].library || isLanding(program, at.pc)),
    };
  }
  if (unit === 'instruction') return { depth, accepts: () => true };
  return byLine(program, depth, depth === Infinity ? undefined : instances);
}

/** Goes to a time, and on to a line where variables have their values, if there is one before `limit`. */
export async function landOnStart({ timeline, program }: Stage, time: number, limit: number): Promise<Landing> {
  const { history } = timeline;
  await timeline.seek(time);
  const first = history.launch?.current;
  if (!first) return { cause: { reason: 'goto', thread: HOST } };
  const lane = lowestLane(first.active || first.live);
  const step = { ...stepToOwnCode(program, first, lane), atOnce: true };
  await timeline.runSilently(step, Math.min(limit, time + PROLOGUE, (first.block.launch.end ?? Infinity) - 1));
  const warp = first.now?.live ? first.now : history.launch?.current;
  return { cause: { reason: 'goto', thread: warp ? threadOf(warp) : HOST }, lane };
}

async function landOnEdge(stage: Stage): Promise<Landing> {
  const { history } = stage.timeline;
  const { oldest, present } = history;
  if (history.launches().length === 0) throw new UserError('No kernel has run yet, so there is nothing earlier.');
  const { cause, lane } = await landOnStart(stage, oldest, present);
  const message =
    oldest === 0
      ? 'This is the start of the first launch, so there is nothing earlier.'
      : 'This is the edge of history. What came before was dropped, to stay within "historyBudget".';
  return { cause: { ...cause, reason: 'history edge', message }, lane };
}

export async function reverseContinue(stage: Stage, before: number): Promise<Landing> {
  return (await firstToStop(stage.timeline.backwards(before, stopProbe<never>(stage)))) ?? landOnEdge(stage);
}

async function firstToStop(stops: AsyncIterable<PastStop> | PastStop[]): Promise<Landing | undefined> {
  for await (const stop of stops) {
    const landing = await stop.pass();
    if (landing) return landing;
  }
  return undefined;
}

/** Gives where it ends or else, if the lane has nowhere to go, the moment at which the lane began. */
async function retrace(stage: Stage, before: number, warp: Warp, lane: number, gait: Gait): Promise<Landing | number> {
  const { timeline, traps, program } = stage;
  const found: (PastStop | Footstep)[] = [];
  const arrived = (pc: number, depth: number): boolean => {
    found.push({ moment: momentAt(program.device.clock, 'instruction'), pc, depth });
    return false;
  };
  const step = (traps.step = { warp, lane, depth: gait.depth, atOnce: true, arrived });
  const within = { launch: warp.block.launch, block: warp.block.linearIndex };
  const probe = { ...stopProbe(stage, found), concerns: undefined, step, within };
  const pending: PastStop[] = [];
  let [best, earliest] = [undefined as Footstep | undefined, before];
  for await (const seen of timeline.backwards(before, probe)) {
    if ('pass' in seen) pending.push(seen);
    else {
      earliest = seen.moment;
      if (!gait.accepts(seen) || (best && gait.instances && seen.depth > best.depth)) continue;
      if (best && !isSameLine(gait, best, seen)) break;
      best = seen;
    }
    const passed = pending.findLastIndex(({ moment }) => !best || moment >= best.moment) + 1;
    const landing = passed > 0 && (await firstToStop(pending.splice(0, passed)));
    if (landing) return landing;
    if (best && !gait.lineOf) break;
  }
  if (!best) return earliest;
  await timeline.seek(timeOf(best.moment));
  const shownIn = gait.instances && { warp: warp.now!, pc: best.pc, instances: gait.instances };
  return { cause: { reason: 'step', thread: threadOf(warp.now!), shownIn }, lane };
}

function isSameLine(gait: Gait, a: Footstep, b: Footstep): boolean {
  const line = gait.lineOf!(a);
  return gait.lineOf!(b).every((part, i) => part === line[i]);
}

/** A launch that has failed ends with a tick in which no warp may be left. */
async function lastToRun({ timeline }: Stage, launch: Launch, before: number): Promise<Warp | undefined> {
  for (const time of [before - 1, before - 2]) {
    await timeline.seek(time);
    const warp = launch.current ?? launch.blocks[0]?.warps.find(({ live }) => live);
    if (warp) return warp;
  }
  return undefined;
}

/** From a lane's first line, or from the host, it passes to the thread that ran just before. */
export async function stepBack(
  stage: Stage,
  before: number,
  from: { warp: Warp | undefined; lane: number },
  gait: Gait,
): Promise<Landing> {
  const { timeline, program } = stage;
  const { history } = timeline;
  const own = from.warp ? await retrace(stage, before, from.warp, from.lane, gait) : before;
  if (typeof own !== 'number') return own;
  const anywhere: Gait = { depth: Infinity, accepts: () => true };
  const previous = history.checkpointBefore(timeOf(own));
  if (!previous) return landOnEdge(stage);
  const warp = await lastToRun(stage, previous.launch, timeOf(own));
  const lanes = warp ? warp.active || warp.live : 0;
  const lane = hasLane(lanes, from.lane) ? from.lane : lowestLane(lanes);
  // A library's thread may have no line of the user's.
  for (const next of warp ? [...(gait.lineOf ? [byLine(program, Infinity)] : []), anywhere] : []) {
    const landing = await retrace(stage, own, warp!, lane, next);
    if (typeof landing !== 'number') return landing;
  }
  return landOnEdge(stage);
}
