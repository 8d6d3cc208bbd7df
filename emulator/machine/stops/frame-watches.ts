import { toGeneric } from '../../isa/address-map';
import type { FunctionCode } from '../../jit/analysis/function-code';
import { mostSlots } from '../../jit/analysis/listing';
import type { Touch } from '../../jit/region/footprint';
import { PARAMETERS, PC_STEP, STATE, WARP } from '../../jit/state';
import { bytesOf } from '../../ptx/types';
import type { Launch } from '../launch';
import type { Machine } from '../machine';
import { windowOf } from '../memory/thread-memory';
import type { Frame } from '../threads/frame';
import type { Warp } from '../threads/warp';
import type { LaneAccess } from './tracer';
import { matches, type Watch } from './watches';

/** A touch by the function of a frame, as an access. */
export function accessOf(touch: Touch, frame: Frame): Omit<LaneAccess, 'lane'> {
  const { write } = touch;
  if (touch.kind === 'register') return { address: 0, size: bytesOf(touch.register.type), read: !write, write };
  const base = touch.kind === 'param' ? PARAMETERS.address : toGeneric('local', frame.stack);
  return { address: base + touch.offset, size: touch.size, read: !write, write };
}

/** Where in a thread's stack a watched local can be. A device function may run anywhere below the kernel's frame. */
function stackRange({ address, size, frame, allThreads }: Watch, { kernel, layout }: Launch): [number, number] {
  const kernelStack = layout.stack.localBytes - kernel.frame.localBytes;
  if (allThreads && frame!.function !== kernel) return [0, kernelStack];
  const start = (address % 2 ** 32) + (allThreads ? kernelStack - frame!.stack : 0);
  return [start, start + size];
}

/** The watches on what belongs to a call. Their functions get probes, which only the warps concerned heed. */
export class FrameWatches {
  all: readonly Watch[] = [];
  private coverAllThreads = false;

  constructor(private readonly machine: Machine) {}

  update(watches: readonly Watch[], launch: Launch): void {
    const { compiler, heap } = this.machine;
    const changed = [
      ...watches.filter((watch) => !this.all.includes(watch)),
      ...this.all.filter((watch) => !watches.includes(watch)),
    ];
    for (const { entry, ptx } of changed.map(({ frame }) => frame!.function))
      compiler.invalidate(entry, entry + PC_STEP * mostSlots(ptx.body));
    this.all = watches;
    this.coverAllThreads = watches.some(({ allThreads }) => allThreads);
    const ranges = watches.flatMap((watch) => (windowOf(watch.address) === 'local' ? [stackRange(watch, launch)] : []));
    const start = Math.min(...ranges.map(([from]) => from), launch.layout.stack.localBytes);
    heap.setWord(STATE.watchedStart, start);
    heap.setWord(STATE.watchedSize, Math.max(...ranges.map(([, to]) => to), start) - start);
    for (const warp of launch.blocks.flatMap((block) => block.warps)) {
      heap.setWord(warp.address + WARP.probed, Number(this.concerns(warp)));
    }
  }

  /** For a warp that is starting. In a replay a watched thread starts again. */
  concerns(warp: Warp): boolean {
    return this.coverAllThreads || this.all.some(({ frame }) => frame!.warp.isSame(warp));
  }

  testFor(code: FunctionCode): ((touch: Touch) => boolean) | undefined {
    const own = this.all.filter(({ frame }) => frame!.function === code);
    const concerns = (watch: Watch, touch: Touch): boolean =>
      watch.register === (touch.kind === 'register' ? touch.register : undefined) &&
      matches(watch, accessOf(touch, watch.frame!));
    return own.length > 0 ? (touch) => own.some((watch) => concerns(watch, touch)) : undefined;
  }
}
