import { parseCount, parseInteger } from './constants';
import { DataReader } from './data';
import type { Scanner } from './scanner';
import type { Linkage, StateSpace, Variable } from './syntax';
import { bytesOf, isTypeName, type TypeName } from './types';

/** No state space is larger, and it keeps every size an exact number. */
const MAX_VARIABLE_BYTES = 2 ** 32;
const MAX_ALIGNMENT = 2 ** 16;

/** What a declaration says before its first name. */
export interface Specifiers {
  readonly type: TypeName;
  readonly vector: number;
  readonly alignment: number;
  readonly managed: boolean;
}

const SPACES = new Map<string, StateSpace>(
  (['global', 'const', 'shared', 'local', 'param'] as const).map((space) => [`.${space}`, space]),
);

export function acceptSpace(scanner: Scanner): StateSpace | undefined {
  const space = SPACES.get(scanner.token);
  if (space) scanner.advance();
  return space;
}

function parseAlignment(scanner: Scanner): number {
  const position = scanner.position;
  const alignment = parseCount(scanner, 'an alignment');
  if (!Number.isInteger(Math.log2(alignment)) || alignment > MAX_ALIGNMENT) {
    scanner.fail(`an alignment must be a power of two up to ${MAX_ALIGNMENT}`, position);
  }
  return alignment;
}

export function parseSpecifiers(scanner: Scanner): Specifiers {
  let type: TypeName | undefined;
  let vector = 1;
  let alignment: number | undefined;
  let managed = false;
  while (scanner.sees('directive')) {
    const position = scanner.position;
    const name = scanner.take('directive', 'a type').slice(1);
    if (isTypeName(name) && !type) type = name;
    else if (name === 'align') alignment = parseAlignment(scanner);
    else if (/^v[248]$/.test(name)) vector = Number(name[1]);
    else if (name === 'ptr') {
      // What follows describes the memory that a parameter points to, not the parameter.
      acceptSpace(scanner);
      if (scanner.accept('.align')) parseAlignment(scanner);
    } else if (name === 'attribute') {
      for (const token of ['(', '.managed', ')']) scanner.expect(token);
      managed = true;
    } else scanner.fail(`'.${name}' is not ${type ? 'allowed here' : 'a type'}`, position);
  }
  if (!type) scanner.expected('a type');
  return { type, vector, alignment: alignment ?? bytesOf(type) * vector, managed };
}

const product = (numbers: readonly number[]): number => numbers.reduce((a, b) => a * b, 1);

function parseInitialiser(scanner: Scanner, reader: DataReader, type: TypeName, dimensions: readonly number[]): void {
  if (dimensions.length === 0) return reader.element(scanner, type);
  const inner = dimensions.slice(1);
  const stride = product(inner) * bytesOf(type);
  const start = reader.length;
  let count = 0;
  scanner.expect('{');
  while (!scanner.at('}')) {
    if (count > 0) scanner.expect(',');
    if (dimensions[0] > 0 && count === dimensions[0]) scanner.fail(`too many values for an array of ${count}`);
    reader.length = start + count++ * stride;
    if (reader.length >= MAX_VARIABLE_BYTES / 4) scanner.fail('an initialiser must be smaller than 1 GiB');
    scanner.nested(() => parseInitialiser(scanner, reader, type, inner));
  }
  scanner.advance();
}

/** Reads one name with its array lengths and initialiser. */
export function parseVariable(scanner: Scanner, space: StateSpace, linkage: Linkage, specifiers: Specifiers): Variable {
  const { type, vector, alignment, managed } = specifiers;
  const position = scanner.position;
  const name = scanner.take('word', 'a name');
  const dimensions: number[] = [];
  while (scanner.accept('[')) {
    const length = scanner.at(']') ? 0 : Number(parseInteger(scanner));
    if (length < 0) scanner.fail('an array cannot have a negative length');
    dimensions.push(length);
    scanner.expect(']');
  }
  if (vector > 1) dimensions.push(vector);
  const stride = product(dimensions.slice(1)) * bytesOf(type);
  let initial;
  if (scanner.at('=')) {
    if (space !== 'global' && space !== 'const') scanner.fail(`a .${space} variable cannot have an initialiser`);
    scanner.advance();
    const reader = new DataReader();
    parseInitialiser(scanner, reader, type, dimensions);
    initial = reader.data;
    if (dimensions[0] === 0 && stride > 0) dimensions[0] = Math.ceil(reader.length / stride);
  }
  const size = (dimensions[0] ?? 1) * stride;
  if (!(size < MAX_VARIABLE_BYTES)) scanner.fail(`${name} is too large: a variable must be under 4 GiB`, position);
  if (initial && initial.bytes.length > size) scanner.fail(`the initialiser of ${name} does not fit`, position);
  return { kind: 'variable', name, space, linkage, type, dimensions, size, alignment, managed, initial, ...position };
}

export function parseVariables(scanner: Scanner, space: StateSpace, linkage: Linkage): Variable[] {
  const specifiers = parseSpecifiers(scanner);
  const variables = scanner.list(() => parseVariable(scanner, space, linkage, specifiers));
  scanner.expect(';');
  return variables;
}
