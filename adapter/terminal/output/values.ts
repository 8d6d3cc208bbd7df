import type { Value } from '../../engine/index';
import type { Arguments } from '../input/arguments';

const RADIXES: Record<string, (unsigned: bigint, bits: number) => string> = {
  x: (unsigned) => `0x${unsigned.toString(16)}`,
  z: (unsigned, bits) => `0x${unsigned.toString(16).padStart(bits / 4, '0')}`,
  o: (unsigned) => (unsigned === 0n ? '0' : `0${unsigned.toString(8)}`),
  t: (unsigned) => unsigned.toString(2),
  u: (unsigned) => `${unsigned}`,
  d: (unsigned, bits) => `${BigInt.asIntN(bits, unsigned)}`,
  c: (unsigned) => {
    const code = Number(unsigned & 0xffn);
    return `${code} '${code >= 32 && code < 127 ? String.fromCharCode(code) : `\\${code.toString(8).padStart(3, '0')}`}'`;
  },
};

/** Takes the `/x` of `print/x`. */
export function takeRadix(args: Arguments): string | undefined {
  if (!args.take(/^\//)) return undefined;
  return args.expect(/^[xzotudc](?!\w)/, 'one of the formats x, z, o, t, u, d and c')[0];
}

export function inRadix(unsigned: bigint, bits: number, radix: string): string {
  return RADIXES[radix](unsigned, bits);
}

function scalarText(value: Value, radix: string | undefined): string {
  const integer = radix && value.integer?.();
  return integer ? inRadix(integer.unsigned, integer.bits, radix) : value.text();
}

export function isAggregate(value: Value): boolean {
  return value.pointsTo === undefined && value.childCount > 0;
}

/** The whole of a value on one line, up to a number of scalars. */
export function valueText(value: Value, radix: string | undefined, elements: number): string {
  let left = elements;
  const textOf = (part: Value): string => {
    const brief = part.indexed && !radix ? part.text() : '';
    if (!isAggregate(part) || brief.startsWith('"')) return (left--, scalarText(part, radix));
    const items: string[] = [];
    while (items.length < part.childCount && left > 0) {
      const [child] = part.children(items.length, 1);
      items.push(part.indexed ? textOf(child) : `${child.name} = ${textOf(child)}`);
    }
    if (items.length < part.childCount) items.push(`…${part.childCount - items.length} more`);
    return `{${items.join(', ')}}`;
  };
  const text = textOf(value);
  return value.pointsTo !== undefined && !radix && !text.includes('"') ? `(${value.typeName}) ${text}` : text;
}
