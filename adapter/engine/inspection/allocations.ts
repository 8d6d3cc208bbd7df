import type { Allocation } from '../../../emulator/index';
import { ExpressionError, type Value, type Viewpoint } from '../../symbols/index';
import { formatAddress } from '../lanes';
import type { Program, StackFrame } from './program';
import { fact, renamed } from './values';

/** Names and types allocations after the variables that point into them, the kernel's own parameters first. */
export function labelBuffers({ device, buffers }: Program, stack: readonly StackFrame[]): void {
  const locals = stack.flatMap((frame) => (frame.library ? [] : (frame.code?.locals().reverse() ?? [])));
  for (const { name, typeName, pointsTo } of locals) {
    const allocation = pointsTo === undefined ? undefined : device.memory.find(pointsTo);
    const elementType = /^(?:const |volatile )*(.*\S)\s*\*[\s\w]*$/.exec(typeName)?.[1];
    if (!allocation || allocation.address !== pointsTo || !elementType || elementType === 'void') continue;
    buffers.set(allocation, { name, elementType });
  }
}

function asArray(viewpoint: Viewpoint, { address, size }: Allocation, elementType: string): Value | undefined {
  try {
    const first = `*(${elementType} *)${formatAddress(address)}`;
    const length = size / (viewpoint.evaluate(first).memory?.size ?? NaN);
    return Number.isInteger(length) ? viewpoint.evaluate(`${first}@${length}`) : undefined;
  } catch (error) {
    // The type may be one that an expression cannot name here, such as a lambda's.
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** One of unknown type shows as 32-bit words, or else as bytes. */
function allocationValue(program: Program, viewpoint: Viewpoint, allocation: Allocation, prefix = ''): Value {
  const label = program.buffers.get(allocation);
  const name = prefix + (label?.name ?? formatAddress(allocation.address));
  const value =
    (label && asArray(viewpoint, allocation, label.elementType)) ??
    asArray(viewpoint, allocation, allocation.size % 4 === 0 ? 'unsigned int' : 'unsigned char');
  return value ? renamed(value, name) : fact(name, `${allocation.size} bytes`);
}

const MOST_LISTED = 100;

/** The live allocations that are not variables. Many go into one entry that is read in pages, except those with names. */
export function allocationValues(program: Program, viewpoint: Viewpoint): Value[] {
  const variables = new Set(program.modules.flatMap((module) => [...module.variables.values()].map((v) => v.address)));
  const all = [...program.device.memory.allocations()].filter(({ address }) => !variables.has(address));
  const many = all.length > MOST_LISTED;
  const listed = many ? all.filter((allocation) => program.buffers.has(allocation)).slice(-MOST_LISTED) : all;
  const values = listed.map((allocation) => allocationValue(program, viewpoint, allocation));
  if (!many) return values;
  const children = (start = 0, count = all.length): Value[] =>
    all.slice(start, start + count).map((item, i) => allocationValue(program, viewpoint, item, `[${start + i}] `));
  return [...values, { ...fact('all allocations', `${all.length}`), childCount: all.length, indexed: true, children }];
}

/** The element of a labelled allocation that holds these bytes. */
export function bufferElementAt(
  program: Program,
  frame: StackFrame | undefined,
  address: number,
  size: number,
): Value | undefined {
  const allocation = program.device.memory.find(address);
  const label = allocation && program.buffers.get(allocation);
  const array = label && asArray(program.viewpoint(frame), allocation, label.elementType);
  if (!array) return undefined;
  const elementSize = allocation.size / array.childCount;
  const offset = address - allocation.address;
  if ((offset % elementSize) + size > elementSize) return undefined;
  const index = Math.floor(offset / elementSize);
  return { ...renamed(array.children(index, 1)[0], `${label.name}[${index}]`), expression: undefined };
}
