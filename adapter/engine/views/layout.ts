import { UserError } from '../../errors';
import { ELEMENT_TYPES, elementType, type ElementType } from '../../host/kernel/elements';
import { countOf } from '../../host/kernel/npy';
import type { Type } from '../../symbols/index';
import { SHAPE_NAME, type Layout } from './protocol';

/** Tiles along each side of the heat map. */
const MOST_TILES = 256;
/** A longer row is wrapped, as an array of one dimension is. */
const LONGEST_ROW = 2 ** 16;
/** A view keeps a copy, to tell what changes. */
const MOST_BYTES = 2 ** 28;
const FLOATS = { half: 'f16', bfloat16: 'bf16', float: 'f32', double: 'f64' };

export interface Declared {
  readonly type: ElementType;
  /** Of one item. Empty for a scalar. */
  readonly lengths: readonly number[];
}

/** A struct whose members are all of one type, such as `float4`, is a dimension. Any other is so many words or bytes. */
export function declaredAs(type: Type): Declared {
  if (type.kind === 'array') {
    const inner = declaredAs(type.element);
    return { type: inner.type, lengths: [type.length, ...inner.lengths] };
  }
  if (type.kind === 'float') return { type: elementType(FLOATS[type.format]), lengths: [] };
  const sign = type.kind === 'integer' && type.signed ? 'i' : 'u';
  const scalar = ELEMENT_TYPES.find(({ name }) => name === `${sign}${8 * type.size}`);
  if (scalar && type.kind !== 'struct') return { type: scalar, lengths: [] };
  const members = new Set(type.kind === 'struct' ? type.members().map((member) => declaredAs(member.type).type) : []);
  const element = members.size === 1 ? [...members][0] : elementType(type.size % 4 || !type.size ? 'u8' : 'u32');
  return { type: element, lengths: type.size > element.bytes ? [type.size / element.bytes] : [] };
}

/** `available` counts elements. A `*` takes as many as fit. With names in it, it is expressions between commas. */
export function parseShape(text: string, available: number, evaluate: (expression: string) => string): number[] {
  const words = SHAPE_NAME.test(text)
    ? text.split(',').map((part) => (part.trim() === '*' ? '*' : evaluate(part)))
    : text.split(/[\s,x×()[\]]+/).filter(Boolean);
  const open = words.filter((word) => word === '*').length;
  if (words.length === 0 || open > 1 || !words.every((word) => /^([1-9]\d*|\*)$/.test(word))) {
    throw new UserError(`"${text}" is not a shape. Give lengths such as 64, 64 or h, w. One of them may be *.`);
  }
  const fixed = countOf(words.filter((word) => word !== '*').map(Number));
  if (fixed > available) throw new UserError(`The shape ${text} needs ${fixed} elements, but there are ${available}.`);
  return words.map((word) => (word === '*' ? Math.floor(available / fixed) : Number(word)));
}

export function layoutOf(shape: readonly number[], type: ElementType): Layout {
  const count = countOf(shape);
  if (count * type.bytes > MOST_BYTES) {
    const most = MOST_BYTES / type.bytes;
    throw new UserError(`A view holds up to ${most} elements of ${type.name}, not ${count}. Give a smaller shape.`);
  }
  const square = Math.min(count, Math.max(8, 2 ** Math.ceil(Math.log2(count) / 2)));
  const columns = shape.length > 1 && shape.at(-1)! <= LONGEST_ROW ? shape.at(-1)! : square;
  const rows = Math.ceil(count / columns);
  const [tileRows, tileColumns] = [rows, columns].map((length) => Math.ceil(length / MOST_TILES));
  return { shape, count, rows, columns, tileRows, tileColumns };
}
