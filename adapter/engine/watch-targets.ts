import { UserError } from '../errors';
import type { Value } from '../symbols/index';
import { formatAddress } from './lanes';
import type { Program, StackFrame } from './program';
import type { WatchTarget } from './watchpoints';

const WATCHABLE = 'Data breakpoints watch shared, global and constant memory.';

function requireSize(size: number): number {
  if (!Number.isSafeInteger(size) || size < 1) throw new UserError(`Cannot watch ${size} bytes. Give 1 or more.`);
  return size;
}

/** The bytes of a value, or `size` bytes from its start. A computed pointer stands for what it points to. */
export function targetOfValue(program: Program, frame: StackFrame, value: Value, size?: number): WatchTarget {
  const name = value.expression ?? value.name;
  const range = value.memory ?? (value.pointsTo !== undefined && size ? { address: value.pointsTo, size } : undefined);
  const space = range && spaceAt(program, frame, range.address);
  if (!range || !space || space === 'local' || space === 'param') {
    const advice = value.pointsTo ? ` To watch what it points to, choose an element or write *${name}@count.` : '';
    throw new UserError(`${name} ${space ? 'belongs to one thread' : 'is not in memory'}. ${WATCHABLE}${advice}`);
  }
  return { name, address: range.address, size: requireSize(size ?? range.size) };
}

/** Needs no program, so that an address can be watched before it is allocated. */
export function targetOfAddress(text: string, size = 1): WatchTarget {
  const address = /^\s*(0x[\da-f]+|\d+)\s*$/i.test(text) ? Number(text) : NaN;
  if (!Number.isSafeInteger(address + requireSize(size))) {
    throw new UserError(`"${text}" is not an address. Give a decimal number, or a hexadecimal one after 0x.`);
  }
  return { address, size };
}

export function requireWatchable(program: Program, frame: StackFrame, { address }: WatchTarget): void {
  const space = spaceAt(program, frame, address);
  if (frame.code && (!space || space === 'local' || space === 'param')) {
    throw new UserError(`${formatAddress(address)} is in ${space ?? 'no'} memory of the device. ${WATCHABLE}`);
  }
}

function spaceAt({ device }: Program, { code }: StackFrame, address: number): string | undefined {
  return (code ? code.frame.warp.objectAt(code.frame.lane, address) : device.memory.find(address))?.space;
}
