import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import type { MemoryObject } from '../../../emulator/index';
import type { CallSite } from '../target';
import type { Caller } from './caller';

/** Wrappers in the toolkit's and the system's headers, and the stubs that nvcc writes. */
const NOT_THE_USERS = /^\?|^\/usr\/include\/|\/tmpxft_|\/include\/(cuda\w*\.h$|(crt|cccl|thrust|cub|cuda|c\+\+)\/)/;

interface Origin {
  /** As in `cudaMalloc`. */
  readonly call: string;
  /** The first use starts a process, so ask only when the answer will be shown. */
  readonly site: () => CallSite | undefined;
}

const origins = new WeakMap<MemoryObject, Origin>();

/** The host call that made an allocation. It is still known after the free, and after the program's end. */
export function originOf(object: MemoryObject): Origin | undefined {
  return origins.get(object);
}

/** Finds the host line that is waiting in a call, with the `addr2line` that comes with the linker. */
export class CallSites {
  private readonly lines = new Map<string, CallSite | undefined>();
  /** By the text of a backtrace, so that a loop of allocations shares one. */
  private readonly traces = new Map<string, Origin['site']>();

  constructor(private readonly caller: Caller) {}

  async current(): Promise<CallSite | undefined> {
    return (await this.trace())();
  }

  async recordOrigin(object: MemoryObject): Promise<void> {
    origins.set(object, { call: this.caller.call, site: await this.trace() });
  }

  private async trace(): Promise<Origin['site']> {
    this.caller.command('BACKTRACE');
    const text = (await this.caller.channel.read(await this.caller.answer())).toString();
    if (!this.traces.has(text)) {
      const frames = text.replace(/\/proc\/\d+\/exe$/gm, lastingPath).match(/.+/g) ?? [];
      this.traces.set(text, () => this.usersLine(frames));
    }
    return this.traces.get(text)!;
  }

  private usersLine(frames: readonly string[]): CallSite | undefined {
    for (const frame of frames) {
      if (!this.lines.has(frame)) this.lines.set(frame, usersLineAt(frame));
      const site = this.lines.get(frame);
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

function usersLineAt(frame: string): CallSite | undefined {
  const space = frame.indexOf(' ');
  const args = ['--inlines', '--exe', frame.slice(space + 1), frame.slice(0, space)];
  const text = spawnSync('addr2line', args, { encoding: 'utf8' }).stdout ?? '';
  const match = [...text.matchAll(/^(\/.*):([1-9]\d*)/gm)].find(([, file]) => !NOT_THE_USERS.test(file));
  return match && { file: match[1], line: Number(match[2]) };
}
