import { relative, resolve } from 'node:path';
import { formatDim3, profileTable, type Finding, type Profile } from '../engine/index';
import type { Client } from './client';

type Category = 'stdout' | 'stderr' | 'console';

/** nvcc writes `file(line): `, and the host compiler `file:line:` or `file:line:column:`. */
const DIAGNOSTIC = /^(\S.*?)(?:\((\d+)\): |:(\d+):(?:\d+:)? )/;

export function describeFinding({ kind, severity, message, kernel, block, thread }: Finding): string {
  const who = block && thread ? ` (kernel ${kernel}, block ${formatDim3(block)}, thread ${formatDim3(thread)})` : '';
  return `${severity}: ${kind}: ${message}${who}`;
}

/** The Debug Console and the progress indicator. Text is gathered, since an event for each `printf` swamps an editor. */
export class DebugConsole {
  /** Where the compiler and the program run. */
  folder = '';
  private readonly decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  private pending: { category: Category; output: string } | undefined;
  private progressId = 0;
  private progressShown = false;

  constructor(private readonly client: Client) {}

  programOutput(stream: 'stdout' | 'stderr', bytes: Uint8Array): void {
    this.write(stream, this.decoders[stream].decode(bytes, { stream: true }));
  }

  log(lines: readonly string[]): void {
    this.write('console', lines.map((line) => `${line}\n`).join(''));
  }

  diagnostics(text: string): void {
    for (const output of text.split(/(?<=\n)/)) {
      const [, path, nvccLine, hostLine] = DIAGNOSTIC.exec(output) ?? [];
      if (path) this.writeAt(output, resolve(this.folder, path), Number(nvccLine ?? hostLine));
      else this.write('console', output);
    }
  }

  finding(finding: Finding): void {
    this.writeAbout(finding, describeFinding(finding));
    for (const site of finding.related) this.writeAbout(site, `note: ${site.message}`);
  }

  /** The event lets an editor show the counts beside their lines. */
  profile(profile: Profile): void {
    this.log(profileTable(profile, (path) => this.shorten(path)));
    this.client.send('warpstepProfile', profile);
  }

  progress(message: string | undefined, cancellable: boolean): void {
    if (!this.client.abilities.supportsProgressReporting) return;
    if (!this.progressShown) this.progressId++;
    const progressId = `${this.progressId}`;
    if (message === undefined) this.client.send('progressEnd', { progressId });
    else if (this.progressShown) this.client.send('progressUpdate', { progressId, message });
    else this.client.send('progressStart', { progressId, title: 'warpstep', message, cancellable });
    this.progressShown = message !== undefined;
  }

  /** Must come before any other message, to keep them all in order. */
  flush(): void {
    const { pending } = this;
    this.pending = undefined;
    if (pending) this.client.send('output', pending);
  }

  private shorten(path: string): string {
    const within = relative(this.folder, path);
    return within.startsWith('..') ? path : within;
  }

  private write(category: Category, output: string): void {
    if (output === '') return;
    if (this.pending?.category === category) {
      this.pending.output += output;
      return;
    }
    this.flush();
    this.pending = { category, output };
    setImmediate(() => this.flush());
  }

  private writeAbout({ file, line }: Finding['related'][number], text: string): void {
    if (file && line) this.writeAt(`${this.shorten(file)}:${line}: ${text}\n`, file, line);
    else this.log([text]);
  }

  private writeAt(output: string, path: string, line: number): void {
    this.client.send('output', { category: 'console', output, ...this.client.place(path, line) });
  }
}
