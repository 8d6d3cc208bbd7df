import { lanesOf, type Warp } from '../../emulator/index';
import { messageOf, UserError } from '../errors';
import { checkSyntax, type SourceFrame, type Symbols } from '../symbols/index';

export interface TriggerOptions {
  /** Tested for each lane. */
  readonly condition?: string;
  /** As in `3`, `>= 3` or `% 3`. Lanes that arrive together make one hit. */
  readonly hitCondition?: string;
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

function show(frame: SourceFrame, expression: string): string {
  try {
    return frame.evaluate(expression).text();
  } catch (error) {
    return `<${messageOf(error)}>`;
  }
}

/** Decides which arrivals at a breakpoint, or accesses to a watched range, count. It lasts for one run. */
export class Trigger {
  private hits = 0;
  private readonly condition: string | undefined;
  private readonly hitTest: ((hits: number) => boolean) | undefined;
  /** Text and expressions in turn. */
  private readonly logParts: string[] | undefined;
  private readonly tests = new Map<number, LaneTest>();

  /** Throws `UserError` if an option is malformed. */
  constructor({ condition, hitCondition, logMessage }: TriggerOptions) {
    this.condition = condition?.trim() || undefined;
    this.hitTest = hitCondition?.trim() ? parseHitCondition(hitCondition.trim()) : undefined;
    this.logParts = logMessage ? logMessage.split(/\{([^{}]+)\}/) : undefined;
    if (this.condition) checkSyntax(this.condition);
    this.logParts?.filter((_, i) => i % 2 === 1).forEach((expression) => checkSyntax(expression));
  }

  get unconditional(): boolean {
    return !this.condition && !this.hitTest;
  }

  get logs(): boolean {
    return this.logParts !== undefined;
  }

  /** Throws `ExpressionError` if the condition means nothing at this pc. */
  compile(symbols: Symbols, pc: number): LaneTest | undefined {
    if (!this.condition) return undefined;
    let test = this.tests.get(pc);
    if (!test) this.tests.set(pc, (test = symbols.condition(this.condition, pc)));
    return test;
  }

  /** Counts a hit and returns the lanes that make it, if any. Throws `ExpressionError` if the condition does. */
  fire(symbols: Symbols, warp: Warp, lanes: number, pc: number): number {
    const matching = this.compile(symbols, pc)?.(warp, lanes) ?? lanes;
    if (matching === 0) return 0;
    this.hits++;
    return !this.hitTest || this.hitTest(this.hits) ? matching : 0;
  }

  logLines(symbols: Symbols, warp: Warp, lanes: number): string[] {
    return lanesOf(lanes).map((lane) => {
      const [frame] = symbols.stack(warp, lane);
      return (this.logParts ?? []).map((part, i) => (i % 2 === 1 ? show(frame, part) : part)).join('');
    });
  }

  /** Says why a stop happened although its condition did not hold. */
  excuse(error: unknown): string {
    return `Stopped because the condition ${this.condition} could not be tested: ${messageOf(error)}`;
  }
}
