import { Checks } from '../checks/checks';
import type { LocalArray } from '../jit/analysis/local-arrays';
import { Compiler } from '../jit/compiler';
import { ROWS } from '../jit/state';
import { checkedView } from './checked-machine';
import { CodeSpace } from './code/code-space';
import type { DeviceFunction } from './code/device-function';
import type { Grid } from './grid';
import { History } from './history/history';
import { Recorder } from './history/recorder';
import { GlobalMemory } from './memory/global-memory';
import { Heap } from './memory/heap';
import { MallocHeap } from './memory/malloc';
import type { PlacedObject } from './memory/objects';
import { SharedMemory } from './memory/shared-memory';
import { Textures } from './memory/textures';
import type { Tracer } from './stops/tracer';
import { Traps } from './stops/traps';
import { Watches } from './stops/watches';
import { SYSTEM_CALLS } from './system/system-calls';
import type { Step } from './threads/runner';

export interface DeviceOptions {
  /** Store every register, as traps, watches and steps need. Code runs faster without. */
  readonly inspectable: boolean;
  /** Look for races, uninitialised values and broken synchronisation. Bounds are checked either way. */
  readonly checks?: boolean;
  /** Gives a function's local arrays, so that each gets its own bounds. It is asked once, before the function runs. */
  localArrays?(of: DeviceFunction): readonly LocalArray[];
  /** The memory that an inspectable device may take to be able to go back in time. Without it, it records nothing. */
  readonly historyBytes?: number;
  /** Chooses another order of blocks, warps and divergent lanes. */
  readonly seed?: number;
  /** Takes the text of `printf` and `assert`. */
  print(stream: 'stdout' | 'stderr', bytes: Uint8Array): void;
}

/** The parts of a device that last from launch to launch. */
export class Machine {
  readonly heap = new Heap();
  readonly global = new GlobalMemory(this);
  readonly publishedArrays: PlacedObject[] = [];
  readonly recorder: Recorder | undefined;
  readonly history: History | undefined;
  readonly checks: Checks | undefined;
  readonly mallocHeap = new MallocHeap(this);
  readonly shared = new SharedMemory(this.heap);
  readonly systemCalls = new Map(SYSTEM_CALLS);
  readonly textures = new Textures(this);
  readonly watches = new Watches(this);
  readonly compiler: Compiler;
  readonly code: CodeSpace;
  readonly traps: Traps;
  /** Executed warp instructions. */
  clock = 0;
  launches = 0;
  findsSpecialValues = false;
  tracer: Tracer | undefined;
  /** The execution that generated code belongs to. */
  grid: Grid | undefined;
  /** Traps, watches and the tracer are switched off, on the way to a time in the past. */
  quiet = false;
  /** The step whose lane has moved since it began. */
  moved: Step | undefined;

  constructor(readonly options: DeviceOptions) {
    this.checks = options.checks
      ? new Checks(checkedView(this), (code) => this.compiler.analyses.localUse(code))
      : undefined;
    this.recorder = options.historyBytes ? new Recorder(this, options.historyBytes) : undefined;
    this.history = this.recorder && new History(this, this.recorder);
    this.compiler = new Compiler({
      keeping: this.recorder && {
        stamps: this.recorder.keeper.stamps,
        keep: (physical, entry) => (this.recorder!.beforeWrite(this.global.ofEntry(entry), physical >>> 0, 1), 0),
      },
      checks: this.checks,
      specialValue: () =>
        this.findsSpecialValues ? (lanes, pc) => this.grid!.runner.specialValue(lanes, pc) : undefined,
      bindArrays: (code) => this.grid!.launch.arrays.bind(code),
      memory: this.heap.memory,
      inspectable: options.inspectable,
      resolve: (form, lanes, pc) => this.grid!.runner.resolve(form, lanes, pc),
      textures: {
        heap: this.heap,
        cache: () => this.textures.cache,
        find: (low, high, wanted) => this.textures.find(low, high, wanted),
        reject: (lanes, pc, explain) => this.grid!.runner.reject(lanes, pc, explain),
      },
      functionAt: (pc) => this.code.functionAt(pc)!,
      watchedIn: (code) => this.watches.ofFrames.testFor(code),
      hasTrap: (pc) => this.traps.has(pc),
      trap: (pc) => this.grid!.runner.trap(pc),
    });
    this.code = new CodeSpace(this.compiler);
    this.traps = new Traps(this.compiler);
    for (let lane = 0; lane < 32; lane++) {
      this.heap.setWord(ROWS.laneid + 4 * lane, lane);
      this.heap.setWord(ROWS.lanemask_eq + 4 * lane, 1 << lane);
    }
  }

  /** Memory that the program needs. The race shadow makes way for it, and then history. */
  claim(size: number, zeroed = false): number | undefined {
    const attempt = (): number | undefined => this.heap.allocate(size, zeroed);
    const first = attempt() ?? (this.checks?.pool.releaseAll() ? attempt() : undefined);
    if (first !== undefined || !this.recorder?.journal.bytes || this.history!.inPast) return first;
    this.recorder.checkpoints.clear();
    return attempt();
  }
}
