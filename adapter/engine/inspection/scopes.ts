import { basename } from 'node:path';
import { lowestLane, type Group, type Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import { displayName, type Value } from '../../symbols/index';
import type { CallRecord } from '../host/calls';
import { formatAddress, formatDim3, formatLanes } from '../lanes';
import type { WatchpointInfo } from '../watchpoints/watchpoint';
import { formatTally } from '../watchpoints/watchpoints';
import { allocationValues, labelBuffers } from './allocations';
import { addressOf } from './disassembly';
import { leadingFrame, type Program, type StackFrame } from './program';
import { fact } from './values';

export interface Scope {
  readonly name: 'Locals' | 'Lanes' | 'Shared' | 'Global' | 'Constant' | 'Registers' | 'Warp' | 'Watchpoints' | 'Call';
  /** Reads them afresh at each call. */
  values(): Value[];
}

/** `stack` is the one that holds `frame`. `focusLane` moves the focus within its warp. */
export function scopesOf(
  program: Program,
  frame: StackFrame,
  stack: readonly StackFrame[],
  focusLane: (lane: number) => void,
): Scope[] {
  const viewpoint = frame.code ?? program.viewpoint();
  const memory: Scope[] = [
    {
      name: 'Global',
      values(): Value[] {
        labelBuffers(program, stack);
        return [...viewpoint.variables('global'), ...allocationValues(program, viewpoint)];
      },
    },
    { name: 'Constant', values: () => viewpoint.variables('const') },
  ];
  const { code, host } = frame;
  if (!code) return host ? [{ name: 'Locals', values: () => host.locals() }, ...memory] : memory;
  return [
    { name: 'Locals', values: () => code.locals() },
    { name: 'Lanes', values: () => code.lanes() },
    { name: 'Shared', values: () => code.variables('shared') },
    ...memory,
    { name: 'Registers', values: () => code.registers() },
    { name: 'Warp', values: () => warpFacts(program, code.frame.warp, code.frame.lane, focusLane) },
  ];
}

/** The arguments of the CUDA call in which the host is waiting. */
export function callScope(call: CallRecord): Scope {
  return {
    name: 'Call',
    values: () => [fact('function', call.name), ...call.args().map(({ name, text }) => fact(name, text))],
  };
}

export function watchpointScope(list: () => WatchpointInfo[]): Scope {
  const describe = (info: WatchpointInfo): Value => {
    const { status, name, thread = 'all', lastHit = 'none' } = info;
    const members = [fact('threads', thread), fact('last hit', lastHit)];
    if (status.message) members.push(fact('state', status.message));
    return fact(`${status.id}: ${name}`, formatTally(info), { members });
  };
  return { name: 'Watchpoints', values: () => list().map(describe) };
}

function warpFacts(program: Program, warp: Warp, lane: number, focusLane: (lane: number) => void): Value[] {
  const { kernel, shape } = warp.block.launch;
  const assign = (text: string): void => {
    if (!/^\s*\d+\s*$/.test(text)) throw new UserError(`"${text}" is not a lane. Give a number from 0 to 31.`);
    focusLane(Number(text));
  };
  return [
    fact('kernel', displayName(kernel.name)),
    fact('gridDim', formatDim3(shape.grid)),
    fact('blockDim', formatDim3(shape.block)),
    fact('blockIdx', formatDim3(warp.block.index)),
    fact('threadIdx', formatDim3(warp.threadIndex(lane))),
    fact('warp', `${warp.index}`),
    fact('lane', `${lane}`, { assign }),
    fact('active', formatMask(warp.active)),
    fact('exited', formatMask(warp.launched & ~warp.live)),
    ...warp.groups.map((group) => groupFact(program, warp, group)),
  ];
}

function formatMask(mask: number): string {
  return `0x${(mask >>> 0).toString(16).padStart(8, '0')} (${formatLanes(mask)})`;
}

function groupFact(program: Program, warp: Warp, { pc, lanes, waitsFor }: Group): Value {
  const { name, source } = leadingFrame(program.stack(warp, lowestLane(lanes)));
  const located = program.device.locate(pc);
  const { instruction, function: code, synthetic } = located;
  const place = source ? `${basename(source.path)}:${source.line}` : name;
  const members = [
    fact('mask', formatMask(lanes)),
    fact('pc', formatAddress(addressOf(located))),
    fact('function', name),
  ];
  if (!synthetic)
    members.push(
      fact('instruction', `${instruction.opcode} (line ${instruction.line} of ${basename(code.module.ptx.name)})`),
    );
  return fact(`lanes ${formatLanes(lanes)}`, waitsFor ? `${place}, waiting for ${waitsFor}` : place, { members });
}
