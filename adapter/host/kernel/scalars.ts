import { alignUp, bitsOf, isFloat, type Variable } from '../../../emulator/index';
import { UserError } from '../../errors';
import { type ElementType, elementType, encode, integerType } from './elements';

const TYPED = /^(\w+)\s*=\s*(.*)$/s;
const BOOLEANS = new Map([
  ['false', '0'],
  ['true', '1'],
]);

/** A `.b32` may be a float or an integer, so the user has to say. */
function declaredType({ type, dimensions, size }: Variable): ElementType {
  if (dimensions.length > 0)
    throw new UserError(`it is a struct of ${size} bytes. List its members, as in {i32=1,f32=2.5}`);
  if (/^b\d/.test(type)) throw new UserError(`PTX does not give its type. Write one, as in i${bitsOf(type)}=1`);
  return isFloat(type) ? elementType(type) : integerType('either', bitsOf(type));
}

function parseStruct(members: string): Buffer {
  let bytes = Buffer.alloc(0);
  let alignment = 1;
  for (const member of members.split(',')) {
    const match = TYPED.exec(member.trim());
    if (!match) throw new UserError(`the member "${member}" needs a type, as in i32=1`);
    const value = encode(elementType(match[1]), 1, () => match[2]);
    alignment = Math.max(alignment, value.length);
    bytes = Buffer.concat([Buffer.concat([bytes], alignUp(bytes.length, value.length)), value]);
  }
  return Buffer.concat([bytes], alignUp(bytes.length, alignment));
}

function parseValue(text: string, declaration: Variable): Buffer {
  const struct = /^\{(.*)\}$/s.exec(text);
  if (struct) return parseStruct(struct[1]);
  const typed = TYPED.exec(text);
  if (!typed) return encode(declaredType(declaration), 1, () => BOOLEANS.get(text) ?? text);
  const type = elementType(typed[1]);
  const isOpaque = /^b\d/.test(declaration.type);
  if (!isOpaque && type.name.includes('f') !== isFloat(declaration.type))
    throw new UserError(`the kernel takes .${declaration.type}`);
  return encode(type, 1, () => typed[2]);
}

/** The bytes of a parameter that is passed by value. */
export function parseScalar(text: string, declaration: Variable): Buffer {
  const bytes = parseValue(text, declaration);
  if (bytes.length !== declaration.size)
    throw new UserError(`the kernel takes ${declaration.size} bytes, not ${bytes.length}`);
  return bytes;
}
