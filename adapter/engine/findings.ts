import type { Dim3 } from '../../emulator/index';
import { displayName, isSystemPath, type CodeFrame, type Symbols } from '../symbols/index';

interface KindInfo {
  readonly title: string;
  readonly description: string;
  /** Whether the debugger stops for it at first. Undefined if it never can. */
  readonly stops?: boolean;
}

const KINDS = {
  'invalid-access': [
    'Invalid access',
    'Outside an allocation or variable, freed memory, a null or host pointer, or a full stack',
    true,
  ],
  'misaligned-access': ['Misaligned access', 'An address that is not a multiple of the size of the access', true],
  'uninitialized-value': ['Uninitialised value', 'A use of a value that was never written', true],
  'data-race': [
    'Data race',
    'Two threads use the same bytes of shared or global memory, one writes, and nothing orders them',
    true,
  ],
  'barrier-divergence': ['Barrier divergence', 'Threads of a block that meet at different barriers', true],
  'warp-sync': [
    'Warp synchronisation',
    'A lane is missing from its own mask, or uses a value shuffled from an absent lane',
    true,
  ],
  deadlock: ['Deadlock', 'Threads that wait for others that can never arrive', true],
  assertion: ['Assertion', 'A failed assert() or a trap in device code', true],
  'api-error': ['API error', 'A CUDA runtime call or a launch that fails', true],
  leak: ['Leak', 'Memory that is still allocated when the program ends', false],
  timeout: ['Timeout', 'A run that --timeout ended', undefined],
  'special-value': ['NaN or infinity', 'An instruction that makes a NaN or an infinity. It is no finding', false],
} as const;

export type FindingKind = keyof typeof KINDS;

export const FINDING_KINDS = Object.fromEntries(
  Object.entries(KINDS).map(([kind, [title, description, stops]]) => [kind, { title, description, stops }]),
) as Record<FindingKind, KindInfo>;

/** All but the one that is only a reason to stop. */
export const REPORTED_KINDS = (Object.keys(KINDS) as FindingKind[]).filter((kind) => kind !== 'special-value');

export interface Place {
  /** An absolute path. */
  readonly file?: string;
  readonly line?: number;
}

export interface Site extends Place {
  readonly message: string;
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

/** One occurrence of a finding, before it is silenced or merged with an earlier one. */
export interface Sighting {
  readonly finding: Finding;
  /** The other access of a race, or the load of an unwritten value. */
  readonly partner?: Place;
  /** The user's calls that led to it or to its partner. */
  readonly callers?: readonly Place[];
}

export function withSourceNames(message: string): string {
  return message.replace(/\b(_Z|__nv_static_)\w+/g, (symbol) => displayName(symbol));
}

/** The frames of a stack of pcs that are in the user's own files or, if none is, all that have a line. */
export function userFrames(symbols: Symbols, stack: readonly number[]): CodeFrame[] {
  const frames = stack.flatMap((pc) => symbols.framesAt(pc)).filter((frame) => frame.source);
  const own = frames.filter(({ source }) => source && !isSystemPath(source.path));
  return own.length > 0 ? own : frames;
}

export function placeOf(frame: CodeFrame | undefined): Place {
  return { file: frame?.source?.path, line: frame?.source?.line };
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export interface LogEntry {
  readonly finding: Finding;
  count: number;
}

/** Keeps one finding for each bug, in order of first occurrence. */
export class FindingLog {
  private readonly entries: LogEntry[] = [];
  private readonly byKey = new Map<string, LogEntry>();

  get hasError(): boolean {
    return this.entries.some(({ finding }) => finding.severity === 'error');
  }

  /** The entry holds the very finding that it was given if that is new. The caller adds to its count. */
  entryFor(sighting: Sighting): LogEntry {
    const keys = keysOf(sighting);
    let entry = keys.map((key) => this.byKey.get(key)).find(Boolean);
    if (!entry) this.entries.push((entry = { finding: sighting.finding, count: 0 }));
    for (const key of keys) if (!this.byKey.has(key)) this.byKey.set(key, entry);
    return entry;
  }

  /** What a launch has found is counted when it ends. */
  list(): Finding[] {
    return this.entries.map(({ finding, count }) => ({ ...finding, count: Math.max(count, 1) }));
  }
}

/** A bug is known by its line. So is a race by its two lines, whichever ran first, and an unwritten value by its load. */
function keysOf({ finding, partner }: Sighting): string[] {
  const { kind, severity, message } = finding;
  const textOf = ({ file, line }: Place): string => `${file}:${line}`;
  const keys = [finding.line === undefined ? message : textOf(finding)];
  if (partner?.line !== undefined) {
    const isPair = kind === 'data-race' || kind === 'barrier-divergence';
    keys.push(isPair ? [finding, partner].map(textOf).sort().join(' and ') : `from ${textOf(partner)}`);
  }
  return keys.map((key) => `${kind} ${severity} ${key}`);
}
