import { lanesOf } from '../../isa/lanes';
import { alignUp } from '../../ptx/types';
import type { Faults } from '../faults';
import { LIMITS } from '../limits';
import type { Warp } from '../threads/warp';
import { Caller } from './caller';
import { Template } from './printf';

interface SystemCall {
  /** Where the text that `run` gives is printed. */
  readonly stream?: 'stdout' | 'stderr';
  readonly returns: boolean;
  /** The host provides it. */
  readonly external?: boolean;
  run(caller: Caller): string | void;
}

const argument = new Uint8Array(8);
const argumentView = new DataView(argument.buffer);
let lastTemplate = new Template('');

function printf(caller: Caller): string {
  const [template, buffer] = [caller.pointer(0), caller.pointer(2)];
  let [offset, count] = [0, 0];
  const next = (bytes: number): DataView => {
    count++;
    offset = alignUp(offset, bytes) + bytes;
    caller.readPrinted(buffer, offset - bytes, bytes, argument);
    return argumentView;
  };
  const source = template === 0n ? '' : caller.text(template);
  if (source !== lastTemplate.text) lastTemplate = new Template(source);
  const text = lastTemplate.format(
    { next, text: (address, limit) => caller.text(address, limit) },
    LIMITS.printedBytes,
  );
  caller.give(template === 0n ? -1 : count);
  if (text.length <= LIMITS.printedBytes) return text;
  caller.fault(() => ({
    kind: 'invalid-access',
    message: `one printf may print at most ${LIMITS.printedBytes} bytes: check its widths, and that its strings end`,
  }));
  return '';
}

function assertionFailed(caller: Caller): string {
  const { warp, lane } = caller;
  const [condition, file, name] = [0, 2, 5].map((index) => caller.text(caller.pointer(index)));
  caller.fault(() => ({
    kind: 'assertion',
    message: `assertion failed: ${Buffer.from(condition, 'latin1').toString()}`,
  }));
  const thread = `block: [${warp.block.index.join()}], thread: [${warp.threadIndex(lane).join()}]`;
  return `${file}:${caller.word(4)}: ${name}: ${thread} Assertion \`${condition}\` failed.\n`;
}

/** Every block starts at a multiple of 8 MiB, which serves the aligned form too. */
function malloc(caller: Caller): void {
  caller.give(caller.warp.machine.mallocHeap.allocate(Number(caller.pointer(0))));
}

function free(caller: Caller): void {
  const pointer = caller.pointer(0);
  const problem = pointer === 0n ? undefined : caller.warp.machine.mallocHeap.free(Number(pointer));
  if (problem)
    caller.fault(() => ({ kind: 'invalid-access', message: `invalid free of 0x${pointer.toString(16)}: ${problem}` }));
}

export const SYSTEM_CALLS: ReadonlyMap<string, SystemCall> = new Map<string, SystemCall>([
  ['malloc', { returns: true, run: malloc }],
  ['__cuda_syscall_aligned_malloc', { returns: true, run: malloc }],
  ['free', { returns: true, run: free }],
  ['vprintf', { stream: 'stdout', returns: true, run: printf }],
  ['__assertfail', { stream: 'stderr', returns: false, run: assertionFailed }],
]);

/** A call that changes the device is made only once. A replay repeats what it did. */
function once(call: SystemCall, caller: Caller): void {
  const { grid, launch } = caller.warp.block;
  const { recorder } = caller.warp.machine;
  if (!grid.replay) {
    call.run(caller);
    if (recorder)
      grid.calls = launch.calls.push({
        effects: caller.effects,
        journal: recorder.journal.position,
        external: call.external ?? false,
      });
    return;
  }
  const { effects, journal } = launch.calls[grid.calls++];
  recorder!.journal.moveTo(journal);
  for (const effect of effects) effect(caller);
}

/** Makes the call in each lane, in order. Returns whether the threads go on. */
export function systemCall(name: string, warp: Warp, lanes: number, faults: Faults): boolean {
  const call = warp.machine.systemCalls.get(name)!;
  const text = lanesOf(lanes).map((lane) =>
    (call.stream ? call.run : once.bind(undefined, call))(new Caller(warp, lane, faults)),
  );
  if (call.stream && !warp.block.grid.replay)
    warp.machine.options.print(call.stream, Buffer.from(text.join(''), 'latin1'));
  return call.returns;
}
