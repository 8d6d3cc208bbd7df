import { GLOBAL_WINDOW } from '../../isa/address-map';
import type { AccessForm } from '../../jit/routines/access-routine';
import type { Cause } from '../faults';
import type { Warp } from '../threads/warp';
import { holds, isWritable, type MemoryObject, type PlacedObject } from './objects';
import { objectSeenBy, windowOf } from './thread-memory';

/** Linux keeps the lowest pages of a process unmapped, and gives no address from 2 ** 47 up. */
const NULL_PAGES = 2 ** 16;
const HOST_LIMIT = 2 ** 47;

const bytes = (count: number): string => `${count.toLocaleString('en')} byte${count === 1 ? '' : 's'}`;
const hex = (address: number | bigint): string => `0x${address.toString(16)}`;
export const writes = ({ kind }: AccessForm): boolean => kind === 'store' || kind === 'atomic';

/** The object that an access may use, if there is one. */
export function objectFor(warp: Warp, lane: number, address: number, form: AccessForm): PlacedObject | undefined {
  const object = objectSeenBy(warp, lane, address);
  return object && (address & (form.bytes - 1)) === 0 && holds(object, address, form.bytes) && !misuse(object, form)
    ? object
    : undefined;
}

function misuse(object: MemoryObject, form: AccessForm): string | undefined {
  const { space } = object;
  if (form.space === 'global' && (space === 'shared' || space === 'local'))
    return `the instruction is for global memory, but this is ${space} memory`;
  if (form.kind === 'atomic' && space === 'local') return 'an atomic needs global or shared memory';
  return writes(form) && !isWritable(object) ? `${describe(object)} cannot be written by a kernel` : undefined;
}

function describe({ name, size, space, address }: MemoryObject): string {
  if (space === 'local' && !name) return `the thread's ${bytes(size)} of local memory`;
  if (space === 'param') return `the kernel's ${bytes(size)} of parameters`;
  return name ? `${name} (${bytes(size)})` : `the allocation of ${bytes(size)} at ${hex(address)}`;
}

function whereItLies(address: number, size: number, object: MemoryObject | undefined): string {
  if (!object) {
    const inWindow = address >= GLOBAL_WINDOW.start && address < GLOBAL_WINDOW.start + GLOBAL_WINDOW.size;
    if (address < NULL_PAGES) return 'the pointer is null';
    if (inWindow || windowOf(address) !== 'global' || address >= HOST_LIMIT) return 'no variable or allocation is near';
    return 'this is not a device address: a host pointer must be replaced by one from cudaMalloc';
  }
  const beyond = address - object.address - object.size;
  if (object.freed && beyond < 0 && address >= object.address) return `${describe(object)} has been freed`;
  if (address < object.address) return `${bytes(object.address - address)} before the start of ${describe(object)}`;
  if (beyond < 0) return `its last ${bytes(beyond + size)} lie past the end of ${describe(object)}`;
  return `${beyond === 0 ? 'just' : bytes(beyond)} past the end of ${describe(object)}`;
}

/** `exact` is the address with all its bits, which a number cannot hold for a wild pointer. */
export function explainAccess(warp: Warp, lane: number, exact: bigint, form: AccessForm): Cause {
  const address = Number(exact);
  const size = form.bytes;
  const window = windowOf(address);
  const object = window === 'local' ? objectSeenBy(warp, lane, address) : warp.machine[window].nearest(address);
  const space = object?.space === 'const' ? 'constant' : object?.space === 'param' ? 'parameter' : window;
  const action = { load: 'read', poll: 'read', store: 'write', atomic: 'atomic update' }[form.kind];
  const what = `${action} of ${bytes(size)} of ${space} memory at ${hex(window === 'global' ? exact : exact & 0xffff_ffffn)}`;
  const access = { write: writes(form), address, size, space, object };
  const inside = object !== undefined && holds(object, address, 1);
  if (inside && address % size !== 0) {
    const where = `${bytes(address - object.address)} into ${describe(object)}`;
    return {
      kind: 'misaligned-access',
      message: `misaligned ${what}, ${where}: the address must be a multiple of ${size}`,
      access,
    };
  }
  const reason = (inside && misuse(object, form)) || whereItLies(address, size, object);
  return { kind: 'invalid-access', message: `invalid ${what}: ${reason}`, access };
}
