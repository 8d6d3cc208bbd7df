import type { HostWrite, Watch } from '../../../emulator/index';
import { UserError } from '../../errors';
import type { Stop } from '../control/stop';
import { HOST, threadOf } from '../control/threads';
import type { Place } from '../findings';
import { leadingFrame } from '../inspection/program';
import { maskOf } from '../lanes';
import { describeHits, overlaps, type Access } from '../watchpoints/hits';
import type { WatchTarget } from '../watchpoints/targets';
import { nameOf } from '../watchpoints/watchpoint';
import { describeHostWrite, lineOf } from './host-writes';
import type { Landing, Stage, Verdict } from './stage';
import { momentAt, timeOf, type Probe } from './timeline';

/** One write of a list. It can be visited until the past is changed or dropped. */
export interface Write extends Place {
  /** Who wrote what where, and the values before and after. */
  readonly text: string;
  /** Undefined for the host. */
  readonly block?: readonly [number, number, number];
  readonly thread?: readonly [number, number, number];
  readonly launch?: number;
}

export interface WriteList {
  /** Latest first. */
  readonly writes: readonly Write[];
  /** Says why the list ends, unless it is complete and has entries. */
  readonly note: string | undefined;
}

type Found = { readonly moment: number } & ({ readonly access: Access } | { readonly copy: HostWrite });

/** The writes to some bytes, as a thread at a stop sees them. */
export class WriteSearch {
  private readonly within: Probe<Found>['within'];
  private readonly space: string | undefined;
  private readonly bytes: Uint8Array | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly target: WatchTarget,
    stop: Stop,
  ) {
    const { frame, register, address, size } = target;
    const memory = frame ? stop.memory(threadOf(frame.warp), frame.lane) : stop.memory();
    this.space = register ? 'register' : memory.objectAt(address)?.space;
    const isGlobal = this.space === undefined || this.space === 'global' || this.space === 'const';
    const owner = isGlobal ? undefined : (frame?.warp ?? stop.cause.thread.warp)?.block;
    this.within = owner && { launch: owner.launch, block: owner.linearIndex };
    this.bytes = register || size > 16 ? undefined : memory.read(address, size);
    // An earlier call may have left its own bytes in the same place.
    const isUnwritten = (offset: number): boolean => frame!.warp.isUnwritten(frame!.lane, address + offset, 1);
    if (this.space === 'local' && Array.from({ length: size }, (_, i) => i).every(isUnwritten))
      this.space = 'unwritten';
  }

  async last(before: number): Promise<Verdict> {
    let latest: Found | undefined;
    for await (latest of this.backwards(before)) break;
    if (!latest) return this.whyNone();
    if ('copy' in latest)
      return `${sentence(describeHostWrite(latest.copy, this.target))} No thread has written it since.`;
    const { cause, lane } = await this.land(latest);
    const { address, size } = this.target;
    const written = this.bytes && cause.thread.warp?.read(lane!, address, size);
    const changed = written && Buffer.compare(written, this.bytes) !== 0;
    const message = `${cause.message}${changed ? '\nThe debugger or the device runtime has changed it since.' : ''}`;
    return { cause: { ...cause, message }, lane };
  }

  /** With the list come the ways to visit its entries. */
  async list(before: number, limit: number): Promise<WriteList & { visits: (() => Promise<Landing>)[] }> {
    const found: Found[] = [];
    for await (const write of this.backwards(before)) if (found.push(write) > limit) break;
    const shown = found.slice(0, limit);
    const writes: Write[] = [];
    for (const write of shown.toReversed()) writes.unshift(await this.describe(write));
    const dropped = this.isCutShort ? 'Earlier history has been dropped.' : undefined;
    const note = found.length > limit ? `These are the last ${limit}.` : found.length > 0 ? dropped : this.whyNone();
    return { writes, note, visits: shown.map((write) => () => this.land(write)) };
  }

  private async *backwards(before: number): AsyncGenerator<Found> {
    if (this.space === 'unwritten' || this.space === 'param') return;
    const { timeline } = this.stage;
    const { within, target } = this;
    const { address, size } = target;
    const watch: Watch = { ...target, read: false, write: true };
    const found: Found[] = [];
    const copies = within ? [] : timeline.history.hostWrites(address, size);
    // At a stop on the host, the writes of that time have been made.
    const known = copies.map((copy) => ({ moment: momentAt(copy.time, 'access') + 0.5, copy }));
    yield* timeline.backwards(Math.max(before, momentAt(timeOf(before), 'host')), {
      ...{ found, known, within, watch },
      concerns: (time) => within !== undefined || timeline.history.mayHaveWritten(time, address, size),
      see(outcome, time): void {
        if (outcome.kind !== 'watch' || (within && outcome.warp.block.linearIndex !== within.block)) return;
        const hits = outcome.hits.filter((hit) => hit.watch === watch && overlaps(hit, target));
        if (hits.length > 0) found.push({ moment: momentAt(time, 'access'), access: { ...outcome, hits } });
      },
    });
  }

  private async land(write: Found): Promise<Landing> {
    const { timeline, program } = this.stage;
    const time = timeOf(write.moment);
    if (time < timeline.history.oldest) throw new UserError('That write has since been dropped from history.');
    await timeline.seek(time);
    if ('copy' in write) {
      const message = describeHostWrite(write.copy, this.target);
      return { cause: { reason: 'write', thread: HOST, message, hostLine: lineOf(write.copy) } };
    }
    const { pc, hits } = write.access;
    const [warp, lanes] = [write.access.warp.now!, maskOf(hits)];
    // Of lanes that store to one place together, the highest has the last word.
    const { lane } = hits.at(-1)!;
    const message = describeHits(program, { warp, pc, hits }, 1 << lane, this.target).join('\n');
    return { cause: { reason: 'write', thread: threadOf(warp), message, shownAt: { warp, lanes, pc } }, lane };
  }

  private async describe(write: Found): Promise<Write> {
    if ('copy' in write) return { text: describeHostWrite(write.copy, this.target), ...lineOf(write.copy) };
    const { cause, lane } = await this.land(write);
    const warp = cause.thread.warp!;
    const { source } = leadingFrame(this.stage.program.stack(warp, lane!, write.access.pc));
    return {
      text: cause.message!.replaceAll('\n', '; '),
      ...{ file: source?.path, line: source?.line },
      ...{ block: warp.block.index, thread: warp.threadIndex(lane!), launch: warp.block.launch.id },
    };
  }

  private get isCutShort(): boolean {
    return this.stage.timeline.history.oldest > (this.within?.launch.start ?? 0);
  }

  private whyNone(): string {
    const name = nameOf(this.target);
    if (this.space === 'param') return `${name} is an argument of the launch, which no thread writes.`;
    if (this.space !== 'unwritten' && this.isCutShort)
      return `Nothing has written ${name} as far back as history reaches. What came before was dropped.`;
    return `Nothing has written ${name}.`;
  }
}

const sentence = (text: string): string => `${text.replace(/^the /, 'The ')}.`;
