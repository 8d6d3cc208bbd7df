import { lanesOf } from '../../isa/lanes';
import type { Operand, Register } from '../../ptx/syntax';
import type { Machine } from '../machine';
import type { PlacedObject } from '../memory/objects';
import { windowOf } from '../memory/thread-memory';
import type { Frame } from '../threads/frame';
import type { RunningGroup } from '../threads/groups';
import type { Warp } from '../threads/warp';
import { accessOf } from './frame-watches';
import type { LaneAccess, Tracer } from './tracer';
import { WarpAccesses } from './warp-accesses';
import { matches, type Watch, type WatchHit } from './watches';

function guardHolds(guard: Operand | undefined, frame: Frame): boolean {
  if (guard?.kind === 'not') return !guardHolds(guard.operand, frame);
  return guard?.kind !== 'register' || frame.register(guard) !== 0n;
}

function registerBytes(frame: Frame, register: Register, size: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(frame.register(register)).buffer).slice(0, size);
}

function unwrittenBytes(warp: Warp, { lane, address, size }: LaneAccess): Uint8Array | undefined {
  if (!warp.isUnwritten(lane, address, size)) return undefined;
  return new Uint8Array(size).map((_, i) => Number(warp.isUnwritten(lane, address + i, 1)));
}

/** Gathers what one instruction touches while it runs as a step of its own, for watches and the tracer. */
export class Observer {
  readonly warpAccesses = new WarpAccesses();
  private pc: number | undefined;
  private accesses: LaneAccess[] = [];
  /** Each hit, with the way to read its bytes again. */
  private hits: [Omit<WatchHit, 'after'>, () => Uint8Array | undefined][] = [];
  /** The instruction was interrupted, and has been traced already. */
  private again = false;

  constructor(private readonly machine: Machine) {}

  /** A replay is not traced again. */
  private get tracer(): Tracer | undefined {
    return this.machine.grid?.replay ? undefined : this.machine.tracer;
  }

  begin(warp: Warp, { pc, lanes }: RunningGroup): void {
    const { watches, code, compiler } = this.machine;
    const { tracer } = this;
    this.pc = pc;
    if (!tracer && watches.ofFrames.all.length === 0) return;
    const place = code.locate(pc);
    if (!this.again && !place.synthetic && !(pc & 1)) tracer?.instruction?.(warp, pc, lanes);
    if (!tracer?.access && watches.ofFrames.all.length === 0) return;
    compiler.prepareStep(pc);
    const touches = place.function.footprints.get(pc) ?? [];
    const watched = watches.ofFrames.testFor(place.function);
    // A definition may read an operand more than once.
    const wanted = new Map(
      touches
        .filter((touch) => (tracer?.access && touch.kind !== 'register') || watched?.(touch))
        .map((touch) => [`${touch.write} ${touch.kind === 'register' ? touch.register.index : touch.kind}`, touch]),
    );
    for (const lane of wanted.size > 0 ? lanesOf(lanes) : []) {
      const [frame] = warp.frames(lane);
      const guarded = !guardHolds(place.instruction.guard, frame);
      for (const touch of guarded ? [] : wanted.values()) {
        this.note(
          warp,
          { lane, ...accessOf(touch, frame) },
          undefined,
          touch.kind === 'register' ? touch.register : undefined,
        );
      }
    }
  }

  /** For each lane of an access, before it is made. Says whether it must be made as a step of its own instead. */
  sees(warp: Warp, access: LaneAccess, object: PlacedObject): boolean {
    if (this.pc === undefined) return this.watchesOn(warp, access, object, undefined).length > 0;
    if (this.tracer?.warpAccess) this.warpAccesses.add(access, object);
    this.note(warp, access, object, undefined);
    return false;
  }

  end(warp: Warp, completed: boolean): WatchHit[] | undefined {
    const { pc, accesses, hits } = this;
    this.pc = undefined;
    this.again = !completed;
    const { tracer } = this;
    if (tracer?.warpAccess) {
      for (const access of this.warpAccesses.take()) if (completed) tracer.warpAccess(warp, pc!, access);
    }
    if (accesses.length + hits.length === 0) return undefined;
    [this.accesses, this.hits] = [[], []];
    if (completed && accesses.length > 0) tracer?.access?.(warp, pc!, accesses);
    return completed && hits.length > 0
      ? hits.map(([hit, read]) => ({ ...hit, after: read() ?? hit.before }))
      : undefined;
  }

  private note(warp: Warp, access: LaneAccess, object: PlacedObject | undefined, register: Register | undefined): void {
    const { lane, address, size } = access;
    if (this.tracer?.access && !register) this.accesses.push(access);
    for (const [watch, shift] of this.watchesOn(warp, access, object, register)) {
      const frame = register && warp.frames(lane)[0];
      const read = (): Uint8Array | undefined =>
        frame ? registerBytes(frame, register, size) : warp.read(lane, address, size);
      const unwritten = register ? undefined : unwrittenBytes(warp, access);
      this.hits.push([{ ...access, address: address + shift, watch, before: read()!, unwritten }, read]);
    }
  }

  /** With each watch comes the distance from the accessed frame to the watch's own. */
  private watchesOn(
    warp: Warp,
    access: LaneAccess,
    object: PlacedObject | undefined,
    register: Register | undefined,
  ): [Watch, number][] {
    const { watches } = this.machine;
    const found: [Watch, number][] = [];
    if (this.machine.quiet) return found;
    for (const watch of (object && watches.on(object)) ?? [])
      if (!watch.frame && matches(watch, access)) found.push([watch, 0]);
    if (object && object.space !== 'local' && object.space !== 'param') return found;
    for (const watch of watches.ofFrames.all) {
      const own = watch.frame!;
      if (watch.register !== register || !(watch.allThreads || (own.warp.isSame(warp) && own.lane === access.lane)))
        continue;
      const frames = warp.frames(access.lane).slice(0, register ? 1 : undefined);
      for (const frame of frames.filter(
        (other) => other.function === own.function && (watch.allThreads || other.sameCall(own)),
      )) {
        const shift = windowOf(access.address) === 'local' ? own.stack - frame.stack : 0;
        if (matches(watch, { ...access, address: access.address + shift })) found.push([watch, shift]);
      }
    }
    return found;
  }
}
