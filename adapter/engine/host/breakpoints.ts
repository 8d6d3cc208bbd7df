import { basename } from 'node:path';
import { GdbRefusal, quote } from '../../host/index';
import type { Breakpoint, HostStatus } from '../breakpoints/breakpoint';
import { isNamed, type BreakpointSite } from '../breakpoints/placement';
import { mayReadDevice } from './frame';
import { isInStub, type HostPlace } from './place';
import { isOwnFrame } from './stack';

interface Location {
  readonly number: string;
  readonly addr: string;
  readonly fullname?: string;
  readonly line?: string;
}

interface Inserted {
  /** What gdb was asked for. */
  readonly key: string;
  readonly number: string | undefined;
  readonly status: HostStatus | undefined;
}

/** The user's breakpoints in one gdb. The process must be halted. */
export class HostBreakpoints {
  private readonly inserted = new Map<Breakpoint, Inserted>();

  constructor(private readonly place: HostPlace) {}

  /** Whether `update` would change anything. */
  differ(wanted: readonly Breakpoint[]): boolean {
    return (
      wanted.length !== this.inserted.size || wanted.some((one) => this.inserted.get(one)?.key !== this.keyOf(one))
    );
  }

  update(wanted: readonly Breakpoint[]): void {
    for (const [breakpoint, { key, number }] of this.inserted) {
      if (wanted.includes(breakpoint) && key === this.keyOf(breakpoint)) continue;
      if (number) this.place.inferior.gdb.ask(`-break-delete ${number}`);
      this.inserted.delete(breakpoint);
    }
    for (const breakpoint of wanted) {
      if (!this.inserted.has(breakpoint)) this.inserted.set(breakpoint, this.insert(breakpoint));
    }
  }

  /** Undefined if the host has no code there. */
  statusOf(breakpoint: Breakpoint): HostStatus | undefined {
    return this.inserted.get(breakpoint)?.status;
  }

  /** Those of gdb's hits that count. A library that loads late brings places that `insert` never saw. */
  hit(numbers: readonly string[], thread: number): Breakpoint[] {
    const [{ address, file, line }] = this.place.inferior.frames(thread, 1);
    const location = { number: '', addr: String(address), fullname: file, line: String(line) };
    return [...this.inserted].flatMap(([breakpoint, inserted]) => {
      if (!inserted.number || !numbers.includes(inserted.number)) return [];
      if (!this.suits(location, breakpoint.request.site)) return [];
      if (!inserted.status) this.inserted.set(breakpoint, { ...inserted, status: this.verified(location) });
      return breakpoint;
    });
  }

  /** The condition, if gdb tests it. One that may read the device's memory is left to a frame, which is slower. */
  conditionOf({ request: { condition } }: Breakpoint): string | undefined {
    return condition?.trim() && !mayReadDevice(this.place, condition) ? condition : undefined;
  }

  private keyOf(breakpoint: Breakpoint): string {
    return JSON.stringify([this.conditionOf(breakpoint), breakpoint.request.disabled]);
  }

  private insert(breakpoint: Breakpoint): Inserted {
    const { gdb } = this.place.inferior;
    const { site, disabled } = breakpoint.request;
    const condition = this.conditionOf(breakpoint);
    const key = this.keyOf(breakpoint);
    const options = `${disabled ? '-d ' : ''}${condition ? `-c ${quote(condition)} ` : ''}`;
    try {
      type Answer = { bkpt: Location & { locations?: Location[] } };
      const { bkpt } = gdb.ask<Answer>(`-break-insert -f ${options}${this.locationOf(site)}`);
      const found = (bkpt.locations ?? [bkpt]).filter(({ addr }) => addr.startsWith('0x'));
      const suitable = found.filter((location) => this.suits(location, site));
      for (const location of found) if (!suitable.includes(location)) gdb.ask(`-break-disable ${location.number}`);
      return { key, number: bkpt.number, status: suitable[0] && this.verified(suitable[0]) };
    } catch (error) {
      if (!(error instanceof GdbRefusal)) throw error;
      return { key, number: undefined, status: condition ? { state: 'failed', message: error.message } : undefined };
    }
  }

  /** gdb knows nothing of links or of `sourceFileMap`, so it finds every file of the name, and `suits` chooses. */
  private locationOf(site: BreakpointSite): string {
    if ('functionName' in site) return `--function ${quote(site.functionName.trim())}`;
    const { path, line } = site as Extract<BreakpointSite, { path: string }>;
    const { gdb } = this.place.inferior;
    const { sources } = this.place.program;
    const names = [...new Set([path, sources.identify(path), ...sources.namesOf(path)].map((one) => basename(one)))];
    const isKnown = (name: string): boolean => gdb.attempt(`-symbol-list-lines ${quote(name)}`) !== undefined;
    return `--source ${quote((names.length > 1 && names.find(isKnown)) || names[0])} --line ${line}`;
  }

  private suits({ addr, fullname: file, line: found }: Location, site: BreakpointSite): boolean {
    const { place } = this;
    const [address, line] = [Number(addr), Number(found)];
    if (!file || isInStub(place, address)) return false;
    if (!('path' in site)) return isOwnFrame(place, { file, line });
    if (!isNamed(place.program, place.mapPath(file), site.path)) return false;
    // From a line with no code, gdb moves on even into the next function.
    return line === site.line || place.inferior.lineAt(place.inferior.functionStart(address)) <= site.line;
  }

  private verified({ fullname, line }: Location): HostStatus {
    const { program, mapPath } = this.place;
    return {
      state: 'verified',
      source: program.sources.spell({ path: mapPath(fullname!), line: Number(line), column: 0 }),
    };
  }
}
