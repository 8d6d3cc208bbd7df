import type { Part } from '../api';
import { at, memberOf, type Operand } from '../expression/operand';
import { ThreadWithBytes, type Thread } from '../expression/thread';
import { spell, type Type } from '../types';
import { textOf } from './format';

/** Puts an expression in parentheses unless `[` or `.` can follow it as it is. */
export const tight = (expression: string): string =>
  /^(?:[\w$%.:]|->|\[\w+\])+$/.test(expression) ? expression : `(${expression})`;

/** Element 2 of `a[4]@8` is better known as `a[6]`. */
function elementName(array: string, index: number): string {
  const [, pointer, indexed, first = 0] = /^(?:\*(\w+)|(\w+)\[(0|[1-9]\d*)\])\s*@/.exec(array) ?? [];
  return `${pointer ?? indexed ?? tight(array)}[${Number(first) + index}]`;
}

/** The elements and members that bytes `start` to `end` of an object overlap. A struct that they cover stays whole. */
export function partsOf(host: Thread, name: string, type: Type, start: number, end: number): Part[] {
  const leaf = (path: string, operand: Operand, offset: number, size: number): Part => ({
    ...{ name: path, typeName: spell(operand.type), offset, size },
    text: (bytes, unwritten) => textOf(operand, new ThreadWithBytes(host, 0, bytes, unwritten), {}),
  });

  function visit(path: string, inner: Type, offset: number): Part[] {
    if (offset >= end || offset + inner.size <= start) return [];
    if (inner.kind === 'array') {
      const { size } = inner.element;
      const first = Math.max(0, Math.floor((start - offset) / size));
      const length = Math.min(inner.length, Math.ceil((end - offset) / size)) - first;
      const indices = Array.from({ length }, (_, i) => first + i);
      return indices.flatMap((i) => visit(elementName(path, i), inner.element, offset + i * size));
    }
    if (inner.kind !== 'struct' || (start <= offset && offset + inner.size <= end)) {
      return [leaf(path, at(inner, 0), offset, inner.size)];
    }
    return inner.members().flatMap((member) => {
      const [own, place] = [member.base ? path : `${tight(path)}.${member.name}`, offset + member.offset];
      if (!member.bits) return visit(own, member.type, place);
      const size = Math.ceil((member.bits.start + member.bits.width) / 8);
      const field = memberOf(at(inner, -member.offset), member);
      return place < end && start < place + size ? [leaf(own, field, place, size)] : [];
    });
  }

  return visit(name, type, 0);
}
