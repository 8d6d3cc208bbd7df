import type { Format, Storage, Value } from '../api';
import { ExpressionError, Problem } from '../expression/error';

/** About how many characters a summary of unrelated values may take. */
const SUMMARY_BUDGET = 60;

export interface LaneEntry {
  readonly lane: number;
  /** Whether it is at the same place as the lane in focus. */
  readonly active: boolean;
  readonly value: Value;
}

/** As in `0-3, 8`. */
export function laneList(lanes: readonly number[]): string {
  const starts = lanes.filter((lane) => !lanes.includes(lane - 1));
  const ends = lanes.filter((lane) => !lanes.includes(lane + 1));
  return starts.map((start, i) => (start === ends[i] ? start : `${start}-${ends[i]}`)).join(', ');
}

function progression(texts: readonly string[]): string | undefined {
  if (texts.length < 3 || !texts.every((text) => /^(-?\d+|0x[\da-f]+)$/.test(text))) return undefined;
  const numbers = texts.map(BigInt);
  const step = numbers[1] - numbers[0];
  if (numbers.some((number, i) => number !== numbers[0] + BigInt(i) * step)) return undefined;
  return step === 1n ? `${texts[0]}…${texts.at(-1)}` : `${texts[0]}, ${texts[1]}…${texts.at(-1)}`;
}

/** `all 7`, `0…31`, `0, 2…62`, or the first values, with repeats as `5 ×16`. */
function summarise(texts: readonly string[]): string {
  if (texts.every((text) => text === texts[0])) return texts.length > 1 ? `all ${texts[0]}` : texts[0];
  const runs: string[] = [];
  let next = 0;
  while (next < texts.length && runs.join(', ').length < SUMMARY_BUDGET) {
    const start = next;
    while (texts[next] === texts[start]) next++;
    runs.push(next - start > 1 ? `${texts[start]} ×${next - start}` : texts[start]);
  }
  return progression(texts) ?? [...runs, ...(next < texts.length ? ['…'] : [])].join(', ');
}

/** A row that only has a text. */
export class Note implements Value {
  readonly expression: string | undefined;
  readonly memory = undefined;
  readonly pointsTo = undefined;
  readonly indexed = false;
  readonly assignable = false;

  constructor(
    readonly name: string,
    readonly typeName: string,
    private readonly note: string,
  ) {}

  get childCount(): number {
    return 0;
  }

  text(_format?: Format): string {
    return this.note;
  }

  children(_start?: number, _count?: number): Value[] {
    return [];
  }

  assign(text: string): void {
    throw new ExpressionError(
      new Problem(`'${this.name}' cannot be changed. Change the value in a lane that has it`),
      text,
    );
  }
}

/** One variable or expression in every lane of a warp. */
export class LanesValue extends Note {
  override readonly expression: string | undefined;

  constructor(
    private readonly focused: Value,
    private readonly entries: () => readonly LaneEntry[],
  ) {
    super(focused.name, focused.typeName, '');
    this.expression = focused.expression;
  }

  get storage(): Storage | undefined {
    return this.focused.storage;
  }

  override get childCount(): number {
    return this.entries().length;
  }

  override text(format?: Format): string {
    const active = this.entries().filter((entry) => entry.active);
    const summary = summarise(active.map(({ value }) => value.text(format)));
    if (active.length === this.childCount) return summary;
    return `${summary} (${active.length === 1 ? 'lane' : 'lanes'} ${laneList(active.map(({ lane }) => lane))})`;
  }

  override children(start = 0, count = Infinity): Value[] {
    return this.entries()
      .slice(start, start + count)
      .map(({ value }) => value);
  }
}
