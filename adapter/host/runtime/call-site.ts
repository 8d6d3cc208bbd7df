import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Caller } from './caller';

/** Wrappers in the toolkit's and the system's headers, and the stubs that nvcc writes. */
const NOT_THE_USERS = /^\?|^\/usr\/include\/|\/tmpxft_|\/include\/(cuda\w*\.h$|(crt|cccl|thrust|cub|cuda|c\+\+)\/)/;

export interface CallSite {
  readonly file: string;
  readonly line: number;
}

/** Finds the host line that is waiting in a call, with the `addr2line` that comes with the linker. */
export class CallSites {
  private readonly known = new Map<string, CallSite | undefined>();

  constructor(private readonly caller: Caller) {}

  async current(): Promise<CallSite | undefined> {
    this.caller.command('BACKTRACE');
    const frames = (await this.caller.channel.read(await this.caller.answer())).toString();
    for (const frame of frames.match(/.+/g) ?? []) {
      if (!this.known.has(frame)) this.known.set(frame, await usersLineAt(frame));
      const site = this.known.get(frame);
      if (site) return site;
    }
    return undefined;
  }
}

async function usersLineAt(frame: string): Promise<CallSite | undefined> {
  const space = frame.indexOf(' ');
  const args = ['--inlines', '--exe', frame.slice(space + 1), frame.slice(0, space)];
  const { stdout } = await promisify(execFile)('addr2line', args).catch(() => ({ stdout: '' }));
  const match = [...stdout.matchAll(/^(\/.*):([1-9]\d*)/gm)].find(([, file]) => !NOT_THE_USERS.test(file));
  return match && { file: match[1], line: Number(match[2]) };
}
