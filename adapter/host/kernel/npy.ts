import { alignUp } from '../../../emulator/index';
import { UserError } from '../../errors';
import { ELEMENT_TYPES, type ElementType } from './elements';

const MAGIC = '\x93NUMPY';
const HEADER_ALIGNMENT = 64;

export interface NdArray {
  readonly type: ElementType;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

export function countOf(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

function typeOf(descriptor: string): ElementType {
  const code = descriptor.slice(1).replace('b1', 'u1');
  const type = ELEMENT_TYPES.find(({ npy }) => npy === code);
  if (type && (descriptor[0] !== '>' || type.bytes === 1)) return type;
  throw new UserError(`its dtype is ${descriptor}. Convert it to little-endian integers or floats with astype`);
}

export function parseNpy(file: Buffer): NdArray {
  if (file.length < 12 || file.toString('latin1', 0, MAGIC.length) !== MAGIC)
    throw new UserError('it is not a .npy file');
  const lengthBytes = file[6] === 1 ? 2 : 4;
  const start = 8 + lengthBytes + file.readUIntLE(8, lengthBytes);
  const header = file.toString('latin1', 8 + lengthBytes, start);
  const descriptor = /'descr':\s*'([^']+)'/.exec(header)?.[1];
  const lengths = /'shape':\s*\(([\d\s,L]*)\)/.exec(header)?.[1];
  if (!descriptor || lengths === undefined)
    throw new UserError('its header does not describe a plain array of numbers');
  const type = typeOf(descriptor);
  const shape = lengths.match(/\d+/g)?.map(Number) ?? [];
  if (/'fortran_order':\s*True/.test(header) && shape.filter((length) => length > 1).length > 1) {
    throw new UserError('it is in Fortran order. Save numpy.ascontiguousarray(a), or a.T');
  }
  const size = countOf(shape) * type.bytes;
  if (file.length - start !== size)
    throw new UserError(`its header promises ${size} bytes of data, and it has ${Math.max(0, file.length - start)}`);
  return { type, shape, bytes: file.subarray(start) };
}

export function formatNpy({ type, shape, bytes }: NdArray): Buffer {
  const lengths = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const fields = `{'descr': '${type.bytes === 1 ? '|' : '<'}${type.npy}', 'fortran_order': False, 'shape': (${lengths}), }`;
  const header = Buffer.alloc(alignUp(10 + fields.length + 1, HEADER_ALIGNMENT), ' ');
  header.write(`${MAGIC}\x01\x00`, 'latin1');
  header.writeUInt16LE(header.length - 10, 8);
  header.write(fields, 10);
  header.write('\n', header.length - 1);
  return Buffer.concat([header, bytes]);
}
