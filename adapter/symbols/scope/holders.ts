import type { Launch, LocalArray, MemoryObject } from '../../../emulator/index';
import type { Holder } from '../api';
import type { Block, Declaration } from '../dwarf/info';
import type { FunctionMap } from '../lines/function-map';
import { isSystemPath } from '../lines/paths';
import type { Type } from '../types';
import { staticsOf } from './statics';

function declarationsIn({ declarations, children }: Block): Declaration[] {
  return [...declarations(), ...children.flatMap(declarationsIn)];
}

/** Damaged debug information may nest structs without end. */
function holdsArray(type: Type, depth = 6): boolean {
  if (type.kind !== 'struct' || depth === 0) return type.kind === 'array';
  return type.members().some((member) => holdsArray(member.type, depth - 1));
}

/** The arrays in a function's stack frame, and the structs that hold one. For the toolkit's code it reads no debug information, and gives none. */
export function localArraysOf(code: FunctionMap): (LocalArray & { readonly type: Type })[] {
  const source = code.module.lineOf(code.body.instructions.at(code.bodyStart())?.source);
  const root = source && !isSystemPath(source.path) ? code.root() : undefined;
  return (root ? declarationsIn(root) : []).flatMap(({ name, location, type: typeOf }) => {
    if (location?.kind !== 'memory') return [];
    const type = typeOf();
    return holdsArray(type) ? { name, type, size: type.size, symbol: location.symbol, offset: location.offset } : [];
  });
}

function variable(name: string, type: Type, { address }: MemoryObject): Holder {
  const indexed = type.kind === 'array';
  return { name, address, element: indexed ? type.element : type, indexed };
}

function pointersIn(name: string, type: Type, bytes: DataView, offset: number): Holder[] {
  if (type.kind === 'struct') {
    const pathOf = (member: string): string => (name ? `${name}.${member}` : member);
    return type.members().flatMap((m) => pointersIn(m.base ? name : pathOf(m.name), m.type, bytes, offset + m.offset));
  }
  if (type.kind !== 'pointer' || type.target.size === 0 || offset + 8 > bytes.byteLength) return [];
  return [{ name, address: Number(bytes.getBigUint64(offset, true)), element: type.target, indexed: !type.reference }];
}

/** The pointers that a launch was given, also inside structs. */
function pointersOf(kernel: FunctionMap, { parameters }: Launch): Holder[] {
  const declared =
    kernel
      .root()
      ?.declarations()
      .filter(({ parameter }) => parameter) ?? [];
  if (declared.length !== kernel.code.parameters.length) return [];
  const bytes = new DataView(parameters.buffer, parameters.byteOffset, parameters.byteLength);
  return declared.flatMap(({ name, type }, i) => pointersIn(name, type(), bytes, kernel.code.parameters[i].offset));
}

/** `calls` are the functions of the thread's stack, the kernel last. It needs nothing of the thread's present state. */
export function holderOf(
  launch: Launch,
  calls: readonly FunctionMap[],
  object: MemoryObject,
  address: number,
): Holder | undefined {
  if (object.space === 'local') {
    const array = calls.flatMap(localArraysOf).find(({ name, size }) => name === object.name && size === object.size);
    return array && variable(array.name, array.type, object);
  }
  for (const { module } of object.name ? calls : []) {
    const found = staticsOf(module).get(object.name!);
    if (!found || found.placed.address !== object.address || found.hidden) continue;
    // Without DWARF, an array of any type is declared as bytes.
    const type = module.definerOf(found.placed.declaration).info.staticType(found.symbol);
    return type && variable(found.name, type, object);
  }
  const inside = pointersOf(calls.at(-1)!, launch)
    .filter((pointer) => pointer.address >= object.address && pointer.address < object.address + object.size)
    .sort((a, b) => b.address - a.address);
  return inside.find((pointer) => pointer.address <= address) ?? inside.at(-1);
}
