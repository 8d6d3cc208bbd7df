import { resolve } from 'node:path';
import { LIMITS } from '../../../emulator/index';
import { UserError } from '../../errors';
import { type ElementType, elementType, encode } from './elements';
import { checkOutput, readInput, writeOutput } from '../files';
import { countOf, formatNpy, type NdArray, parseNpy } from './npy';

const DECLARED = /^(\w+)\s*((?:\[[^\]]*\])+)\s*(?:=\s*(.*))?$/s;
const SAVE = /\s*,\s*save\s*=\s*/;

export interface BufferParameter extends NdArray {
  /** Where it goes after the launch. */
  readonly savePath: string | undefined;
}

function isNpy(path: string): boolean {
  return /\.npy$/i.test(path);
}

/** Gives nothing for `[]`, whose length comes from the content. */
function parseShape(brackets: string, type: ElementType): number[] | undefined {
  if (/^\[\s*\]$/.test(brackets)) return undefined;
  const lengths = brackets
    .slice(1, -1)
    .split(/\]\[|,/)
    .map((length) => length.trim());
  const wrong = lengths.find((length) => !/^[1-9]\d*$/.test(length));
  if (wrong !== undefined) throw new UserError(`the length "${wrong}" is not a positive integer`);
  const shape = lengths.map(Number);
  if (countOf(shape) * type.bytes > LIMITS.globalBytes)
    throw new UserError(`the device has only ${LIMITS.globalBytes} bytes`);
  return shape;
}

function contentOf(type: ElementType, count: number | undefined, content: string | undefined, cwd: string): Uint8Array {
  if (content?.startsWith('@')) {
    const file = readInput(resolve(cwd, content.slice(1)));
    if (!isNpy(content)) return file;
    const array = parseNpy(file);
    if (array.type !== type) throw new UserError(`the file holds ${array.type.name}, not ${type.name}`);
    return array.bytes;
  }
  const values = content?.split(',').map((value) => value.trim()) ?? ['0'];
  if (count === undefined && (content === undefined || content === 'iota'))
    throw new UserError('the buffer needs a length');
  if (count === undefined || values.length > 1) return encode(type, values.length, (index) => values[index]);
  if (content === 'iota') return encode(type, count, String);
  return Buffer.alloc(
    count * type.bytes,
    encode(type, 1, () => values[0]),
  );
}

function parseArray(text: string, cwd: string): NdArray {
  if (text.startsWith('@')) {
    if (!isNpy(text)) throw new UserError(`a raw file needs a type, as in f32[]=${text}`);
    return parseNpy(readInput(resolve(cwd, text.slice(1))));
  }
  const match = DECLARED.exec(text);
  if (!match) throw new UserError('a buffer is written like f32[1024], f32[1024]=1.5, i32[]=1,2,3 or @input.npy');
  const type = elementType(match[1]);
  const shape = parseShape(match[2], type);
  const bytes = contentOf(type, shape && countOf(shape), match[3], cwd);
  const count = bytes.length / type.bytes;
  if (!Number.isInteger(count))
    throw new UserError(`the file's ${bytes.length} bytes are not a whole number of ${type.name} values`);
  if (shape && countOf(shape) !== count)
    throw new UserError(`the buffer has ${countOf(shape)} elements, but ${count} are given`);
  return { type, shape: shape ?? [count], bytes };
}

export function isBuffer(text: string): boolean {
  return /^@|\[/.test(text);
}

export function parseBuffer(text: string, cwd: string): BufferParameter {
  const [description, ...saves] = text.split(SAVE);
  if (saves.length > 1 || saves[0] === '') throw new UserError('save= takes one file name');
  const array = parseArray(description, cwd);
  const savePath = saves.length > 0 ? resolve(cwd, saves[0]) : undefined;
  if (savePath) checkOutput(savePath);
  if (savePath && isNpy(savePath) && !array.type.npy)
    throw new UserError(`NumPy has no ${array.type.name}. Save it to a raw file`);
  return { ...array, savePath };
}

export function saveBuffer(buffer: BufferParameter, bytes: Uint8Array): void {
  const { savePath } = buffer;
  if (savePath) writeOutput(savePath, isNpy(savePath) ? formatNpy({ ...buffer, bytes }) : bytes);
}
