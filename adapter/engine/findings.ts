import type { Dim3, Fault, Launch } from '../../emulator/index';
import type { ApiFailure } from '../host/index';
import { displayName, isSystemPath, type CodeFrame, type Symbols } from '../symbols/index';

/** Each kind of finding that can occur, with its title and what it covers. */
export const FINDING_KINDS = {
  'invalid-access': ['Invalid access', 'Out of bounds, freed memory, a null or host pointer, or a full stack'],
  'misaligned-access': ['Misaligned access', 'An address that is not a multiple of the size of the access'],
  assertion: ['Assertion', 'A failed assert() or a trap in device code'],
  deadlock: ['Deadlock', 'Threads that wait for others that can never arrive'],
  'api-error': ['API error', 'A CUDA runtime call or a launch that fails'],
} as const;

export type FindingKind = keyof typeof FINDING_KINDS;

interface Site {
  readonly message: string;
  /** An absolute path. */
  readonly file?: string;
  readonly line?: number;
  readonly block?: Dim3;
  readonly thread?: Dim3;
}

/** Something wrong with the program. Its block, thread and message are those of the first occurrence. */
export interface Finding extends Site {
  readonly kind: FindingKind;
  readonly severity: 'error' | 'warning';
  readonly count: number;
  readonly kernel?: string;
  /** The command line of the process, if that is a descendant of the program. */
  readonly process?: string;
  readonly related: readonly Site[];
}

const KIND_OF_FAULT: Record<Fault['kind'], FindingKind> = {
  'invalid-access': 'invalid-access',
  'stack-overflow': 'invalid-access',
  'misaligned-access': 'misaligned-access',
  assertion: 'assertion',
  trap: 'assertion',
  deadlock: 'deadlock',
};

export function withSourceNames(message: string): string {
  return message.replace(/\b(_Z|__nv_static_)\w+/g, (symbol) => displayName(symbol));
}

/** The frames of a stack of pcs that are in the user's own files or, if none is, all that have a line. */
export function userFrames(symbols: Symbols, stack: readonly number[]): CodeFrame[] {
  const frames = stack.flatMap((pc) => symbols.framesAt(pc)).filter((frame) => frame.source);
  const own = frames.filter(({ source }) => source && !isSystemPath(source.path));
  return own.length > 0 ? own : frames;
}

/** Enough to tell who called a helper, without listing a runaway recursion. */
const CALLERS_SHOWN = 8;

export function describeFault(fault: Fault, launch: Launch, symbols: Symbols): Finding {
  const [frame, ...callers] = userFrames(symbols, fault.stack);
  const { block, thread } = fault;
  const place = (at?: CodeFrame): Omit<Site, 'message'> => ({
    file: at?.source?.path,
    line: at?.source?.line,
    block,
    thread,
  });
  return {
    kind: KIND_OF_FAULT[fault.kind],
    severity: 'error',
    message: withSourceNames(fault.message),
    count: fault.count,
    kernel: displayName(launch.kernel.name),
    ...place(frame),
    related: callers.slice(0, CALLERS_SHOWN).map((at) => ({ message: `called from ${at.name}`, ...place(at) })),
  };
}

export function describeApiFailure({ severity, message, kernel, file, line }: ApiFailure): Finding {
  const name = kernel === undefined ? undefined : displayName(kernel);
  return { kind: 'api-error', severity, message, count: 1, kernel: name, file, line, related: [] };
}

/** Keeps one finding for each kind and source location, in order of first occurrence. */
export class FindingLog {
  private readonly entries: Map<string, Finding>;
  /** What the findings that are added here name as their process. */
  process: string | undefined;

  /** The logs of one run's processes share their entries. */
  constructor(shared?: FindingLog) {
    this.entries = shared?.entries ?? new Map<string, Finding>();
  }

  /** Returns whether it is the first of its kind at its place. */
  add(finding: Finding): boolean {
    const { kind, severity, file, line, message } = finding;
    const key = JSON.stringify([kind, severity, line === undefined ? message : [file, line]]);
    const first = this.entries.get(key);
    this.entries.set(
      key,
      first
        ? { ...first, count: first.count + finding.count }
        : { ...finding, ...(this.process && { process: this.process }) },
    );
    return !first;
  }

  list(): Finding[] {
    return [...this.entries.values()];
  }
}
