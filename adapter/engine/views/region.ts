import type { Launch } from '../../../emulator/index';
import { UserError } from '../../errors';
import { ExpressionError, type Value } from '../../symbols/index';
import type { Stop } from '../control/stop';
import { allocationValues, labelBuffers } from '../inspection/allocations';
import { MemoryView } from '../inspection/memory';
import type { StackFrame } from '../inspection/program';
import { formatAddress, formatDim3, formatThread } from '../lanes';
import { declaredAs, type Declared } from './layout';

/** The memory that a buffer view is on. */
export interface Extent {
  readonly address: number;
  readonly size: number;
  readonly item: Declared;
}

/** An extent at one stop. */
export interface Region extends Extent {
  readonly frame: StackFrame;
  readonly where: string;
  /** With `where`, it tells whose copy of shared or local memory this is. Undefined for memory that all share. */
  readonly launch: Launch | undefined;
  /** They may change when the program runs on. */
  bytes(offset: number, length: number): Uint8Array;
  /** For each element a 1 if nothing has written it, or else one answer for them all. */
  unwritten(offset: number, count: number, elementBytes: number): Uint8Array | boolean;
}

function extentOf(value: Value, memory: MemoryView): Extent {
  const { name, typeName, storage, pointsTo, childCount, indexed } = value;
  const type = storage?.type;
  const item = type?.kind === 'pointer' ? type.target : type?.kind === 'array' ? type.element : undefined;
  if (!item) throw new UserError(`${name} is no array or pointer: its type is ${typeName || 'unknown'}.`);
  const address = type!.kind === 'pointer' ? pointsTo : value.memory?.address;
  const object = address === undefined ? undefined : memory.objectAt(address);
  if (!object) throw new UserError(`${name} leads to no device memory: it is ${value.text()}.`);
  const room = object.address + object.size - address!;
  return {
    address: address!,
    size: indexed && childCount ? Math.min(room, childCount * item.size) : room,
    item: declaredAs(item),
  };
}

function memoryOf({ program }: Stop, { code }: StackFrame): MemoryView {
  return new MemoryView(program.device, code?.frame.warp, code?.frame.lane);
}

function regionOf(stop: Stop, frame: StackFrame, extent: Extent): Region {
  const { address } = extent;
  const global = stop.program.device.memory;
  const view = memoryOf(stop, frame);
  const { space } = view.objectAt(address)!;
  if (global.find(address)) {
    return {
      ...{ ...extent, frame, launch: undefined },
      where: `${space === 'const' ? 'constant' : 'global'} memory at ${formatAddress(address)}`,
      bytes: (offset, length) => global.bytes(address + offset, length)!,
      unwritten(offset, count, elementBytes): Uint8Array | boolean {
        const start = address + offset;
        const gaps = global.unwritten(start, count * elementBytes);
        if (gaps.length === 0 || gaps[0].size === count * elementBytes) return gaps.length > 0;
        const mask = new Uint8Array(count);
        for (const { address: at, size } of gaps)
          mask.fill(1, Math.floor((at - start) / elementBytes), Math.ceil((at + size - start) / elementBytes));
        return mask;
      },
    };
  }
  const { warp, lane } = frame.code!.frame;
  return {
    ...{ ...extent, frame, launch: warp.block.launch },
    where: `${space} memory of ${space === 'shared' ? `block ${formatDim3(warp.block.index)}` : formatThread(warp, lane)}`,
    bytes: (offset, length) => view.read(address + offset, length),
    unwritten: (offset, count, elementBytes) =>
      new Uint8Array(count).map((_, i) => +warp.isUnwritten(lane, address + offset + i * elementBytes, elementBytes)),
  };
}

function allocations(stop: Stop, frame: StackFrame): Value[] {
  labelBuffers(stop.program, stop.stack());
  return allocationValues(stop.program, stop.program.viewpoint(frame));
}

/** In the chosen frame, or else in the nearest of the stack that knows the names, or else as an allocation's name. */
export function lookUp(stop: Stop, chosen: StackFrame, expression: string): { frame: StackFrame; value: Value } {
  let failure: ExpressionError | undefined;
  for (const frame of [chosen, ...stop.stack()]) {
    try {
      return { frame, value: stop.program.viewpoint(frame).evaluate(expression) };
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      failure ??= error;
    }
  }
  const value = allocations(stop, chosen).findLast(({ name }) => name === expression);
  if (!value) throw failure;
  return { frame: chosen, value };
}

/** An allocation that was found before is kept, whatever the name means by now. Other memory goes by its name. */
export function findRegion(stop: Stop, chosen: StackFrame, expression: string, known: Region | undefined): Region {
  if (known && !known.launch) {
    if (stop.program.device.memory.bytes(known.address, known.size)) return regionOf(stop, chosen, known);
    throw new UserError(`The ${known.where} is not allocated at this point of the run.`);
  }
  const { frame, value } = lookUp(stop, chosen, expression);
  return regionOf(stop, frame, extentOf(value, memoryOf(stop, frame)));
}

/** The arrays, pointers and allocations that a frame can name. */
export function bufferNames(stop: Stop, frame: StackFrame): { name: string; typeName: string }[] {
  const viewpoint = stop.program.viewpoint(frame);
  const variables = [
    ...(frame.code ? [...frame.code.locals(), ...frame.code.variables('shared')] : (frame.host?.locals() ?? [])),
    ...viewpoint.variables('global'),
    ...viewpoint.variables('const'),
  ].map((value) => ({ value, name: value.expression }));
  const reached = new Set(variables.map(({ value }) => value.pointsTo));
  const others = allocations(stop, frame).filter(({ memory }) => !reached.has(memory?.address));
  const all = [...variables, ...others.map((value) => ({ value, name: value.name }))];
  const found = new Map<string, string>();
  for (const { name, value } of all) {
    const isBuffer = value.storage && value.indexed && value.childCount > 0;
    const written = name?.startsWith('0x') ? value.expression : name;
    if (isBuffer && written && !found.has(written)) found.set(written, value.typeName);
  }
  return [...found].map(([name, typeName]) => ({ name, typeName }));
}
