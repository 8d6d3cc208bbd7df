import { lanesOf, type Warp } from '../../../emulator/index';
import { messageOf, UserError } from '../../errors';
import { checkSyntax, ExpressionError, type Symbols, type Viewpoint } from '../../symbols/index';
import { Ledger, type When } from '../history/ledger';

/** The options that breakpoints and watchpoints share, and that can be changed afterwards. */
export interface BreakpointChange {
  /** Tested for each lane. */
  readonly condition?: string;
  /** As in `3`, `>= 3` or `% 3`. Lanes that arrive together make one hit. */
  readonly hitCondition?: string;
  readonly disabled?: boolean;
}

export interface TriggerOptions extends BreakpointChange {
  /** Printed for each lane in place of a stop, with `{expression}` filled in. */
  readonly logMessage?: string;
}

type LaneTest = (warp: Warp, lanes: number) => number;

const HIT_TESTS: Record<string, (hits: number, count: number) => boolean> = {
  '==': (hits, count) => hits === count,
  '>=': (hits, count) => hits >= count,
  '<=': (hits, count) => hits <= count,
  '>': (hits, count) => hits > count,
  '<': (hits, count) => hits < count,
  '%': (hits, count) => hits % count === 0,
};

function parseHitCondition(text: string): (hits: number) => boolean {
  const [, operator = '==', count] = /^(==|>=|<=|>|<|%)?\s*(\d+)$/.exec(text) ?? [];
  if (count === undefined || (Number(count) === 0 && !operator.startsWith('>'))) {
    throw new UserError(`"${text}" is not a hit count. Write 3 (the third hit), >= 3, < 3 or % 3 (every third).`);
  }
  return (hits) => HIT_TESTS[operator](hits, Number(count));
}

type Evaluator = Pick<Viewpoint, 'evaluate'>;

function show(frame: Evaluator, expression: string): string {
  try {
    return frame.evaluate(expression).text();
  } catch (error) {
    return `<${messageOf(error)}>`;
  }
}

function orError<T>(work: () => T): T | ExpressionError {
  try {
    return work();
  } catch (error) {
    if (error instanceof ExpressionError) return error;
    throw error;
  }
}

/** Decides which arrivals at a breakpoint, or accesses to a watched range, count. It lasts for one run. */
export class Trigger {
  hits = 0;
  readonly ledger = new Ledger();
  private readonly condition: string | undefined;
  private readonly hitTest: ((hits: number) => boolean) | undefined;
  /** Text and expressions in turn. */
  private readonly logParts: string[] | undefined;
  private readonly tests = new Map<number, LaneTest | ExpressionError>();

  /** Throws `UserError` if an option is malformed. */
  constructor({ condition, hitCondition, logMessage }: TriggerOptions) {
    this.condition = condition?.trim() || undefined;
    this.hitTest = hitCondition?.trim() ? parseHitCondition(hitCondition.trim()) : undefined;
    this.logParts = logMessage ? logMessage.split(/\{([^{}]+)\}/) : undefined;
    if (this.condition) checkSyntax(this.condition);
    this.logParts?.filter((_, i) => i % 2 === 1).forEach((expression) => checkSyntax(expression));
  }

  /** Throws what the constructor would. */
  static check(options: TriggerOptions): void {
    new Trigger(options);
  }

  get unconditional(): boolean {
    return !this.condition && !this.hitTest;
  }

  /** Whether the condition asks which thread it is, as no copy by the host can answer. */
  get needsThread(): boolean {
    return /\b(thread|block)Idx\b|[$%](laneid|warpid|tid|ctaid)\b/.test(this.condition ?? '');
  }

  get logs(): boolean {
    return this.logParts !== undefined;
  }

  /** Another with the same hits. */
  changed(options: TriggerOptions): Trigger {
    return Object.assign(new Trigger(options), { hits: this.hits, ledger: this.ledger });
  }

  /** The test for lanes at a pc, or why the condition means nothing there. Undefined if there is no condition. */
  compile(symbols: Symbols, pc: number): LaneTest | ExpressionError | undefined {
    const { condition } = this;
    if (!condition) return undefined;
    let test = this.tests.get(pc);
    if (!test) this.tests.set(pc, (test = orError(() => symbols.condition(condition, pc))));
    return test;
  }

  /** The lanes for which the condition holds. Throws `ExpressionError` if it cannot be tested. */
  matching(symbols: Symbols, warp: Warp, lanes: number, pc: number): number {
    const test = this.compile(symbols, pc);
    if (test instanceof ExpressionError) throw test;
    return test ? test(warp, lanes) : lanes;
  }

  /** Tests the condition in the first of these frames where that can be done. Throws if there is none. */
  holdsIn(frames: readonly Evaluator[]): boolean {
    if (!this.condition) return true;
    let failure: ExpressionError | undefined;
    for (const frame of frames) {
      const text = orError(() => frame.evaluate(`(bool)(${this.condition})`).text());
      if (typeof text === 'string') return text === 'true';
      failure ??= text;
    }
    throw new UserError(failure!.message.replace(/ \(column \d+\)$/, ''));
  }

  /** Counts a hit, unless it has been counted, and says whether the hit count lets it stop the program. */
  hit(when: When): boolean {
    if (!this.ledger.enter(when)) return !this.hitTest || this.ledger.stops.has(when.time);
    this.hits++;
    const stops = !this.hitTest || this.hitTest(this.hits);
    if (stops && when.replayed) this.stoppedAt(when.time);
    return stops;
  }

  /** The same for the host, which never replays. */
  hitOnHost(): boolean {
    this.hits++;
    return !this.hitTest || this.hitTest(this.hits);
  }

  /** To call with the exact time of a hit that has stopped the program. */
  stoppedAt(time: number): void {
    if (this.hitTest) this.ledger.stops.add(time);
  }

  get countsHits(): boolean {
    return this.hitTest !== undefined;
  }

  logLines(symbols: Symbols, warp: Warp, lanes: number): string[] {
    return lanesOf(lanes).map((lane) => this.logLine(symbols.stack(warp, lane)[0]));
  }

  logLine(frame: Evaluator): string {
    return (this.logParts ?? []).map((part, i) => (i % 2 === 1 ? show(frame, part) : part)).join('');
  }

  /** Says why a stop happened although its condition did not hold. */
  excuse(error: unknown): string {
    return `Stopped because the condition ${this.condition} could not be tested: ${messageOf(error)}`;
  }
}
