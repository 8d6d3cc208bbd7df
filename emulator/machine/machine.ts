import { Checks } from '../checks/checks';
import { Compiler } from '../jit/compiler';
import type { LocalArray } from '../jit/local-arrays';
import { ROWS } from '../jit/state';
import { checkedView } from './checked-machine';
import { CodeSpace } from './code-space';
import type { DeviceFunction } from './device-function';
import { GlobalMemory } from './global-memory';
import { Heap } from './heap';
import { LocalArrays } from './local-arrays';
import { MallocHeap } from './malloc';
import type { Runner } from './runner';
import { SharedMemory } from './shared-memory';
import { SYSTEM_CALLS } from './system-calls';
import { Textures } from './textures';
import type { Tracer } from './tracer';
import { Traps } from './traps';
import { Watches } from './watches';

export interface DeviceOptions {
  /** Store every register, as traps, watches and steps need. Code runs faster without. */
  readonly inspectable: boolean;
  /** Look for races, uninitialised values and broken synchronisation. Bounds are checked either way. */
  readonly checks?: boolean;
  /** Gives a function's local arrays, so that each gets its own bounds. It is asked once, before the function runs. */
  localArrays?(of: DeviceFunction): readonly LocalArray[];
  /** Chooses another order of blocks, warps and divergent lanes. */
  readonly seed?: number;
  /** Takes the text of `printf` and `assert`. */
  print(stream: 'stdout' | 'stderr', bytes: Uint8Array): void;
}

/** The parts of a device that last from launch to launch. */
export class Machine {
  readonly heap = new Heap();
  readonly global = new GlobalMemory(this.heap, () => this.checks);
  readonly arrays = new LocalArrays(this.heap);
  readonly checks: Checks | undefined;
  readonly mallocHeap = new MallocHeap(this.global);
  readonly shared = new SharedMemory(this.heap);
  readonly systemCalls = new Map(SYSTEM_CALLS);
  readonly textures = new Textures();
  readonly watches = new Watches(this);
  readonly compiler: Compiler;
  readonly code: CodeSpace;
  readonly traps: Traps;
  /** Executed warp instructions. */
  clock = 0;
  launches = 0;
  findsSpecialValues = false;
  tracer: Tracer | undefined;
  /** Answers the calls that generated code makes. */
  runner: Runner | undefined;

  constructor(readonly options: DeviceOptions) {
    this.checks = options.checks ? new Checks(checkedView(this), (code) => this.compiler.localUseOf(code)) : undefined;
    this.compiler = new Compiler({
      checks: this.checks,
      specialValue: () => (this.findsSpecialValues ? (lanes, pc) => this.runner!.specialValue(lanes, pc) : undefined),
      bindArrays: (code) => this.arrays.bind(code),
      memory: this.heap.memory,
      inspectable: options.inspectable,
      resolve: (form, lanes, pc) => this.runner!.resolve(form, lanes, pc),
      textures: {
        heap: this.heap,
        find: (low, high, wanted) => this.textures.find(low, high, wanted),
        reject: (lanes, pc, explain) => this.runner!.reject(lanes, pc, explain),
      },
      functionAt: (pc) => this.code.functionAt(pc)!,
      watchedIn: (code) => this.watches.ofFrames.testFor(code),
      hasTrap: (pc) => this.traps.has(pc),
      trap: (pc) => this.runner!.trap(pc),
    });
    this.code = new CodeSpace(this.compiler);
    this.traps = new Traps(this.compiler);
    for (let lane = 0; lane < 32; lane++) {
      this.heap.setWord(ROWS.laneid + 4 * lane, lane);
      this.heap.setWord(ROWS.lanemask_eq + 4 * lane, 1 << lane);
    }
  }
}
