import type { HostAccess, HostAccessObserver } from '../../host/index';
import type { StopCause } from '../control/stop';
import { HOST } from '../control/threads';
import type { Program } from '../inspection/program';
import type { Watchpoint } from './watchpoint';
import type { Watchpoints } from './watchpoints';

/** The bytes of a watched range that a call is about to touch. */
interface Overlap {
  readonly watchpoint: Watchpoint;
  readonly address: number;
  readonly before: Uint8Array;
  readonly unwritten: Uint8Array | undefined;
}

/** Shows the watchpoints what the host does to device memory, with `cudaMemcpy`, `cudaMemset` and their kin. */
export class Copies implements HostAccessObserver {
  private readonly pending = new WeakMap<HostAccess, Overlap[]>();

  constructor(
    private readonly program: Program,
    private readonly watchpoints: Watchpoints,
    /** The host waits in its call until this resolves. */
    private readonly stop: (cause: StopCause) => Promise<void>,
  ) {}

  covers(address: number, size: number): boolean {
    return this.watchpoints.over({ address, size }).length > 0;
  }

  before(access: HostAccess): void {
    const overlaps = this.watchpoints.over(access).flatMap((watchpoint) => {
      const { watch } = watchpoint;
      const address = Math.max(access.address, watch.address);
      const end = Math.min(access.address + access.size, watch.address + watch.size);
      const before = watch[access.kind] && this.program.device.memory.bytes(address, end - address)?.slice();
      return before ? { watchpoint, address, before, unwritten: this.unwritten(address, before.length) } : [];
    });
    this.pending.set(access, overlaps);
  }

  async after(access: HostAccess): Promise<void> {
    const overlaps = this.pending.get(access) ?? [];
    if (overlaps.length === 0) return;
    const hostLine = await access.site();
    const { writeBack, kind } = access;
    const call = writeBack ? `the host, some time before this ${access.call},` : access.call;
    const stopping = overlaps.flatMap(({ watchpoint, address, before, unwritten }) => {
      const after = this.program.device.memory.bytes(address, before.length);
      // Managed memory goes over in runs that are longer than what the host changed.
      if (!after || !watchpoint.active || (writeBack && Buffer.compare(before, after) === 0)) return [];
      const copy = { ...hostLine, call, address, size: before.length, write: kind === 'write', before, after };
      const lines = watchpoint.seeCopy(this.program, { ...copy, unwritten });
      return lines ? { id: watchpoint.status.id, lines } : [];
    });
    if (stopping.length === 0) return;
    const message = stopping.flatMap(({ lines }) => lines).join('\n');
    const breakpointIds = stopping.map(({ id }) => id);
    await this.stop({ reason: 'data breakpoint', thread: HOST, message, breakpointIds, hostLine });
  }

  private unwritten(address: number, size: number): Uint8Array | undefined {
    const gaps = this.program.device.memory.unwritten(address, size);
    if (gaps.length === 0) return undefined;
    const marks = new Uint8Array(size);
    for (const gap of gaps) marks.fill(1, gap.address - address, gap.address - address + gap.size);
    return marks;
  }
}
