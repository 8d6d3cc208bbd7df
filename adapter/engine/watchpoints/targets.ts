import { bytesOf, toGeneric, type Frame, type Register } from '../../../emulator/index';
import { UserError } from '../../errors';
import type { Type, Value } from '../../symbols/index';
import { MemoryView } from '../inspection/memory';
import type { Program } from '../inspection/program';
import { formatAddress } from '../lanes';

/** Bytes to watch. Shared ones are watched in every block. */
export interface WatchTarget {
  /** The same text for the same target. */
  readonly key: string;
  /** A register's bytes count from 0. */
  readonly address: number;
  readonly size: number;
  /** The variable or expression that gave the address, if one did. */
  readonly name?: string;
  readonly type?: Type;
  /** The call that owns a register, a local or a parameter. */
  readonly frame?: Frame;
  readonly register?: Register;
}

let framesTaken = 0;

function target(fields: Omit<WatchTarget, 'key'>): WatchTarget {
  const { size, name, frame, register } = fields;
  const address = frame && !register ? frame.inStack(fields.address) : fields.address;
  if (!Number.isSafeInteger(size) || size < 1) throw new UserError(`Cannot watch ${size} bytes. Give 1 or more.`);
  const parts = [formatAddress(address), size, ...(name === undefined ? [] : [name])];
  return { ...fields, address, key: (frame ? [`call ${++framesTaken}`, ...parts] : parts).join('/') };
}

/** The call that owns an address which this thread sees, or undefined for memory that all threads share. */
function ownerOf({ device }: Program, seer: Frame | undefined, address: number, size: number): Frame | undefined {
  const object = new MemoryView(device, seer?.warp, seer?.lane).objectAt(address);
  if (!object) throw new UserError(`${formatAddress(address)} is in no memory of the device.`);
  const room = object.address + object.size - address;
  if (size > room) throw new UserError(`Cannot watch ${size} bytes at ${formatAddress(address)}: only ${room} remain.`);
  const frames = seer?.warp.frames(seer.lane) ?? [];
  if (object.space === 'param') return frames.at(-1);
  if (object.space !== 'local') return undefined;
  return frames.findLast(({ stack }) => toGeneric('local', stack) <= seer!.inStack(address));
}

/** A member is best known by its path, but the expression of a whole row may be a cast address or a mangled name. */
function labelOf({ name, expression = name, storage }: Value): string {
  if (/^lane \d/.test(name)) return storage?.register?.name ?? `a variable of ${name}`;
  return /^[a-z_]\w*$/i.test(name) && !expression.split(/\W+/).includes(name) ? name : expression;
}

/** The bytes of a value, or `size` bytes from its start. A computed pointer stands for what it points to. */
export function targetOfValue(program: Program, viewer: Frame | undefined, value: Value, size?: number): WatchTarget {
  const name = labelOf(value);
  const { type, register, frame = viewer, address = size ? value.pointsTo : undefined } = value.storage ?? {};
  if (register) {
    if (name.replace(/^\$/, '%') === register.name) {
      return target({ name, type, frame, register, address: 0, size: bytesOf(register.type) });
    }
    throw new UserError(
      `${name} is in ${register.name} now, but may move. Watch that, or let warpstep build the sources.`,
    );
  }
  if (address === undefined) {
    const advice = value.pointsTo ? ` To watch what it points to, write *(${name})@count.` : '';
    throw new UserError(`${name} has no bytes of its own in memory or a register, so it cannot be watched.${advice}`);
  }
  const bytes = size ?? type!.size;
  const typed = address === value.storage?.address && bytes === type?.size;
  return target({
    name,
    address,
    size: bytes,
    type: typed ? type : undefined,
    frame: ownerOf(program, frame, address, bytes),
  });
}

/** With no thread to look from, any address will do: it may be allocated later. */
export function targetOfAddress(text: string, size = 1, thread?: { program: Program; frame: Frame }): WatchTarget {
  const address = /^\s*(0x[\da-f]+|\d+)\s*$/i.test(text) ? Number(text) : NaN;
  if (!Number.isSafeInteger(address)) {
    throw new UserError(`"${text}" is not an address. Give a decimal number, or a hexadecimal one after 0x.`);
  }
  return target({ address, size, frame: thread && ownerOf(thread.program, thread.frame, address, size) });
}

/** The target of a key that an editor has saved from an earlier session. */
export function targetOfKey(key: string): WatchTarget | undefined {
  const [, address, size] = /^(0x[\da-f]{1,13})\/([1-9]\d{0,14})$/.exec(key) ?? [];
  return address ? targetOfAddress(address, Number(size)) : undefined;
}
