import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import type { MemoryObject } from '../../../../emulator/index';
import type { CallSite } from '../../target';
import type { Caller } from './caller';

/** Wrappers in the toolkit's and the system's headers, and the stubs that nvcc writes. */
const NOT_THE_USERS = /^\?|^\/usr\/include\/|\/tmpxft_|\/include\/(cuda\w*\.h$|(crt|cccl|thrust|cub|cuda|c\+\+)\/)/;

/** The C++ overloads of the API's own functions. */
const WRAPPER = /\/include\/cuda\w*\.h$/;

interface Origin {
  /** As in `cudaMalloc`. */
  readonly call: string;
  /** The first use starts a process, so ask only when the answer will be shown. */
  readonly site: () => CallSite | undefined;
  /** Whether that line made the call itself, not through a library, and has the memory to free. It costs what `site` does. */
  readonly isUsers: () => boolean;
}

type Trace = Omit<Origin, 'call'>;

const origins = new WeakMap<MemoryObject, Origin>();
const ends = new WeakMap<MemoryObject, Origin>();

/** The host call that made an allocation. It is still known after the free, and after the program's end. */
export function originOf(object: MemoryObject): Origin | undefined {
  return origins.get(object);
}

/** The host call that freed an allocation. */
export function endOf(object: MemoryObject): Origin | undefined {
  return ends.get(object);
}

/** Finds the host line that is waiting in a call, with the `addr2line` that comes with the linker. */
export class CallSites {
  private readonly lines = new Map<string, CallSite[]>();
  /** By the text of a backtrace, so that a loop of allocations shares one. */
  private readonly traces = new Map<string, Trace>();

  constructor(private readonly caller: Caller) {}

  async current(): Promise<CallSite | undefined> {
    return (await this.trace()).site();
  }

  /** The same, but left to be worked out if it is ever wanted. */
  async later(): Promise<Origin['site']> {
    return (await this.trace()).site;
  }

  /** `isHeld` says whether the program has the memory now, or only we do. */
  async recordOrigin(object: MemoryObject, isHeld = (): boolean => true): Promise<void> {
    const { site, isUsers } = await this.trace();
    origins.set(object, { call: this.caller.call, site, isUsers: () => isHeld() && isUsers() });
  }

  async recordEnd(object: MemoryObject): Promise<void> {
    ends.set(object, { call: this.caller.call, ...(await this.trace()) });
  }

  private async trace(): Promise<Trace> {
    this.caller.command('BACKTRACE');
    const text = (await this.caller.answerBytes(await this.caller.answer())).toString();
    if (!this.traces.has(text)) {
      const frames = text.replace(/\/proc\/\d+\/exe$/gm, lastingPath).match(/.+/g) ?? [];
      this.traces.set(text, {
        site: () => this.usersLine(frames),
        isUsers: () => this.isUsers(frames),
      });
    }
    return this.traces.get(text)!;
  }

  private isUsers(frames: readonly string[]): boolean {
    for (const frame of frames) {
      const lines = this.linesOf(frame);
      const caller = lines.find(({ file }) => !WRAPPER.test(file));
      if (caller || lines.length === 0) return caller !== undefined && !NOT_THE_USERS.test(caller.file);
    }
    return false;
  }

  private linesOf(frame: string): CallSite[] {
    if (!this.lines.has(frame)) this.lines.set(frame, linesAt(frame));
    return this.lines.get(frame)!;
  }

  private usersLine(frames: readonly string[]): CallSite | undefined {
    for (const frame of frames) {
      const site = this.linesOf(frame).find(({ file }) => !NOT_THE_USERS.test(file));
      if (site) return site;
    }
    return undefined;
  }
}

function lastingPath(link: string): string {
  try {
    return readlinkSync(link);
  } catch {
    return link;
  }
}

/** Innermost first, with inlined calls. None for code with no line information. */
function linesAt(frame: string): CallSite[] {
  const space = frame.indexOf(' ');
  const args = ['--inlines', '--exe', frame.slice(space + 1), frame.slice(0, space)];
  const text = spawnSync('addr2line', args, { encoding: 'utf8' }).stdout ?? '';
  return Array.from(text.matchAll(/^(\/.*):([1-9]\d*)/gm), ([, file, line]) => ({ file, line: Number(line) }));
}
