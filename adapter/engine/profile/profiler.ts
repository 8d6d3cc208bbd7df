import { countLanes, lowestLane, type Device, type Launch, type Tracer, type Warp } from '../../../emulator/index';
import { displayName, isSystemPath, type SourceLine, type Symbols } from '../../symbols/index';
import { countGlobal, countShared } from './costs';
import type { KernelProfile, LineCounts, Profile } from './counts';

/** Textures and `wmma` reach memory in layouts that NVIDIA does not publish, so our addresses say nothing of theirs. */
const PLAIN_ACCESS = /^(?:ldu?|st|atom|red|ldmatrix|cp\.async\.c[ag])\./;

function byPlace(a: LineCounts, b: LineCounts): number {
  return Number(!a.file) - Number(!b.file) || (a.file ?? '').localeCompare(b.file ?? '', 'en') || a.line! - b.line!;
}

class KernelCounts {
  launches = 0;
  private readonly lines = new Map<string, LineCounts>();

  constructor(
    private readonly name: string,
    private readonly debugBuild: boolean,
  ) {}

  of(source: SourceLine | undefined): LineCounts {
    const key = `${source?.line} ${source?.path}`;
    if (!this.lines.has(key))
      this.lines.set(key, {
        file: source?.path,
        line: source?.line,
        instructions: 0,
        lanes: 0,
        global: {},
        shared: {},
      });
    return this.lines.get(key)!;
  }

  result(): KernelProfile {
    const { name, launches, debugBuild } = this;
    return { name, launches, debugBuild, lines: [...this.lines.values()].sort(byPlace) };
  }
}

/** Counts for one kernel on one device. What a toolkit function does goes to the user's line that called it. */
function tracerFor(counts: KernelCounts, device: Device, symbols: Symbols): Tracer {
  const ownLines = new Map<number, LineCounts | null>();
  const ownLine = (pc: number): LineCounts | null => {
    let line = ownLines.get(pc);
    if (line === undefined) {
      const own = symbols.framesAt(pc).find(({ source }) => source && !isSystemPath(source.path));
      ownLines.set(pc, (line = own ? counts.of(own.source) : null));
    }
    return line;
  };
  const callingLine = (warp: Warp, lanes: number): LineCounts => {
    const caller = warp.frames(lowestLane(lanes)).find(({ pc }) => ownLine(pc));
    return caller ? ownLine(caller.pc)! : counts.of(undefined);
  };
  /** An instruction is always traced just before its accesses. */
  let line: LineCounts;
  return {
    instruction(warp, pc, lanes): void {
      line = ownLine(pc) ?? callingLine(warp, lanes);
      line.instructions++;
      line.lanes += lanes === -1 ? 32 : countLanes(lanes);
    },
    warpAccess(_, pc, access): void {
      const { space, kind } = access;
      if (!PLAIN_ACCESS.test(device.locate(pc).instruction.opcode)) return;
      if (space === 'global') countGlobal((line.global[kind] ??= { requests: 0, sectors: 0, fewest: 0 }), access);
      else countShared((line.shared[kind] ??= { requests: 0, conflicts: 0, worst: 1 }), access);
    },
  };
}

/** Adds up every launch of a run, in all its processes, by kernel and line. */
export class Profiler {
  private readonly kernels = new Map<string, KernelCounts>();
  private readonly tracers = new WeakMap<Launch['kernel'], Tracer>();

  /** Gives the tracer to run a launch with. */
  follow({ kernel }: Launch, device: Device, symbols: Symbols): Tracer {
    const counts =
      this.kernels.get(kernel.name) ??
      new KernelCounts(displayName(kernel.name), kernel.module.ptx.target.includes('debug'));
    this.kernels.set(kernel.name, counts);
    counts.launches++;
    if (!this.tracers.has(kernel)) this.tracers.set(kernel, tracerFor(counts, device, symbols));
    return this.tracers.get(kernel)!;
  }

  result(): Profile {
    return { kernels: [...this.kernels.values()].map((counts) => counts.result()) };
  }
}
