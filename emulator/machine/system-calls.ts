import { lanesOf } from '../isa/lanes';
import { ROW, WARP } from '../jit/state';
import { alignUp } from '../ptx/types';
import { explainAccess } from './access-faults';
import type { Faults } from './faults';
import { format } from './printf';
import type { Warp } from './warp';

/** One thread in a function that the machine provides. Text has one character for each byte. */
class Caller {
  constructor(
    readonly warp: Warp,
    readonly lane: number,
    readonly faults: Faults,
  ) {}

  word(index: number): number {
    return this.warp.field(WARP.exchange + ROW * index + 4 * this.lane);
  }

  pointer(index: number): bigint {
    return (BigInt(this.word(index + 1)) << 32n) | BigInt(this.word(index));
  }

  /** Like any other faulty read, one outside an object gives zeros. */
  read(address: bigint, bytes: number): Uint8Array {
    const { warp, lane } = this;
    const data = warp.read(lane, Number(address), bytes);
    if (!data)
      this.faults.record(warp, 1 << lane, () =>
        explainAccess(warp, lane, address, { space: 'generic', bytes, kind: 'load' }),
      );
    return data ?? new Uint8Array(bytes);
  }

  text(address: bigint, limit = Infinity): string {
    let text = '';
    while (text.length < limit) {
      const at = Number(address) + text.length;
      const object = this.warp.objectAt(this.lane, at);
      const length = Math.min(object ? object.address + object.size - at : 1, limit - text.length, 256);
      const piece = Buffer.from(this.read(address + BigInt(text.length), length)).toString('latin1');
      if (piece.includes('\0')) return text + piece.slice(0, piece.indexOf('\0'));
      text += piece;
    }
    return text;
  }
}

interface SystemCall {
  readonly stream: 'stdout' | 'stderr';
  readonly returns: boolean;
  /** Gives what to print. */
  run(caller: Caller): string;
}

function printf(caller: Caller): string {
  const [template, buffer] = [caller.pointer(0), caller.pointer(2)];
  let [offset, count] = [0, 0];
  const next = (bytes: number): DataView => {
    count++;
    offset = alignUp(offset, bytes) + bytes;
    return new DataView(caller.read(buffer + BigInt(offset - bytes), bytes).buffer);
  };
  const text =
    template === 0n
      ? ''
      : format(caller.text(template), { next, text: (address, limit) => caller.text(address, limit) });
  caller.warp.machine.heap.setWord(caller.warp.address + WARP.results + 4 * caller.lane, template === 0n ? -1 : count);
  return text;
}

function assertionFailed(caller: Caller): string {
  const { warp, lane, faults } = caller;
  const [condition, file, name] = [0, 2, 5].map((index) => caller.text(caller.pointer(index)));
  faults.record(warp, 1 << lane, () => ({
    kind: 'assertion',
    message: `assertion failed: ${Buffer.from(condition, 'latin1').toString()}`,
  }));
  const thread = `block: [${warp.block.index.join()}], thread: [${warp.threadIndex(lane).join()}]`;
  return `${file}:${caller.word(4)}: ${name}: ${thread} Assertion \`${condition}\` failed.\n`;
}

export const SYSTEM_CALLS: ReadonlyMap<string, SystemCall> = new Map([
  ['vprintf', { stream: 'stdout', returns: true, run: printf }],
  ['__assertfail', { stream: 'stderr', returns: false, run: assertionFailed }],
]);

/** Makes the call in each lane, in order. Returns whether the threads go on. */
export function systemCall(name: string, warp: Warp, lanes: number, faults: Faults): boolean {
  const call = SYSTEM_CALLS.get(name)!;
  const text = lanesOf(lanes).map((lane) => call.run(new Caller(warp, lane, faults)));
  warp.machine.options.print(call.stream, Buffer.from(text.join(''), 'latin1'));
  return call.returns;
}
