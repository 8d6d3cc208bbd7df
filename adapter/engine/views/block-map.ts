import { basename } from 'node:path';
import { countLanes, lowestLane, type Warp } from '../../../emulator/index';
import { displayName } from '../../symbols/index';
import type { Stop } from '../control/stop';
import { leadingFrame, type StackFrame } from '../inspection/program';
import { formatLanes, WARP_SIZE } from '../lanes';
import type { BlockMap, LaneGroup, LaneState } from './protocol';

interface ShownGroup {
  readonly lanes: number;
  readonly waitsFor: string | undefined;
  readonly stack: readonly StackFrame[];
}

/** A warp's groups, with the lanes of a finished access set apart, since those are shown where it was made. */
export function shownGroups(stop: Stop, warp: Warp): ShownGroup[] {
  const { shownAt } = stop.cause;
  const moved = shownAt?.warp === warp ? shownAt.lanes : 0;
  return warp.groups.flatMap(({ lanes: all, waitsFor }) =>
    [all & moved, all & ~moved].filter(Boolean).map((lanes) => {
      const lane = lowestLane(lanes);
      return { lanes, waitsFor, stack: stop.stackOf(warp, lane) };
    }),
  );
}

function groupsOf(stop: Stop, warp: Warp): LaneGroup[] {
  const merged = new Map<string, Omit<LaneGroup, 'label'>>();
  for (const { lanes, waitsFor, stack } of shownGroups(stop, warp)) {
    const state: LaneState = waitsFor ? 'waiting' : lanes & warp.active ? 'running' : 'diverged';
    const { name, source } = leadingFrame(stack);
    const place = (source ? `${basename(source.path)}:${source.line}` : name) + (waitsFor ? `, for ${waitsFor}` : '');
    const key = `${state} ${source?.path} ${place}`;
    merged.set(key, {
      lanes: lanes | (merged.get(key)?.lanes ?? 0),
      state,
      place,
      path: source?.path,
      line: source?.line,
    });
  }
  const exited = { lanes: warp.launched & ~warp.live, state: 'exited', place: '' } as const;
  return [...merged.values(), ...(exited.lanes ? [exited] : [])].map((group) => ({
    ...group,
    label: `${countLanes(group.lanes) === 1 ? 'lane' : 'lanes'} ${formatLanes(group.lanes)}`,
  }));
}

/** Of the block that a frame is in. The host is in none. */
export function blockMap(stop: Stop, frame: StackFrame): BlockMap | undefined {
  if (!frame.code) return undefined;
  const { warp, lane } = frame.code.frame;
  const { launch, index, warps } = warp.block;
  return {
    kernel: displayName(launch.kernel.name),
    gridDim: launch.shape.grid,
    blockDim: launch.shape.block,
    blockIdx: index,
    focus: WARP_SIZE * warp.index + lane,
    warps: warps.map((each) => groupsOf(stop, each)),
  };
}
