import type { Dim3 } from '../../../emulator/index';
import type { Context } from './context';
import type { Caller } from './transport/caller';

/** Walks the arguments of one request. */
export class Cursor {
  private offset = 0;

  constructor(private readonly bytes: Buffer) {}

  u32(): number {
    return this.bytes.readUInt32LE((this.offset += 4) - 4);
  }

  u64(): number {
    return this.u32() + this.u32() * 2 ** 32;
  }

  exact(): bigint {
    return this.bytes.readBigUInt64LE((this.offset += 8) - 8);
  }

  sized(): Buffer {
    const length = this.u64();
    return this.bytes.subarray(this.offset, (this.offset += length));
  }
}

/** How one kind of parameter is declared and sent in C, and read back here. */
interface ParameterType<Value> {
  readonly c: string;
  size(name: string): string;
  put(name: string): string;
  read(cursor: Cursor): Value;
}

function byValue<Value>(c: string, read: (cursor: Cursor) => Value): ParameterType<Value> {
  return { c, size: (name) => `sizeof ${name}`, put: (name) => `put(&${name}, sizeof ${name});`, read };
}

/** A value that is sent after its length. */
function withLength<Value>(
  c: string,
  length: (name: string) => string,
  put: (name: string) => string,
  decode: (bytes: Buffer) => Value,
): ParameterType<Value> {
  return {
    c,
    size: (name) => `8 + ${length(name)}`,
    put: (name) => `put_u64(${length(name)}); ${put(name)};`,
    read: (cursor) => decode(cursor.sized()),
  };
}

export const TYPES = {
  int: byValue('int', (cursor) => cursor.u32() | 0),
  size: byValue('size_t', (cursor) => cursor.u64()),
  /** Handles too. */
  pointer: byValue('void *', (cursor) => cursor.u64()),
  /** A value of which every bit counts. */
  u64: byValue('uint64_t', (cursor) => cursor.exact()),
  extent: byValue('extent', (cursor): Dim3 => [cursor.u64(), cursor.u64(), cursor.u64()]),
  /** `cudaPitchedPtr`: the address, the pitch, the width and the rows of a plane. */
  pitched: byValue('pitched', (cursor) => [cursor.u64(), cursor.u64(), cursor.u64(), cursor.u64()] as const),
  dim3: byValue('dim3', (cursor): Dim3 => [cursor.u32(), cursor.u32(), cursor.u32()]),
  string: withLength(
    'const char *',
    (name) => `strlen(${name})`,
    (name) => `put(${name}, strlen(${name}))`,
    String,
  ),
  /** The values that a launch's argument array points to, with no padding. It needs a parameter called `kernel`. */
  arguments: withLength(
    'void **',
    (name) => `arguments_size(${name}, sizes)`,
    (name) => `put_arguments(${name}, sizes)`,
    (bytes) => bytes,
  ),
};

export type Parameters = Readonly<Record<string, keyof typeof TYPES>>;
export type Arguments<P extends Parameters> = {
  readonly [Name in keyof P]: ReturnType<(typeof TYPES)[P[Name]]['read']>;
};
/** Returns nothing for success, and throws `CudaError` for a failure. A number is the call's result as it stands. */
type Handler<Values> = (values: Values, context: Context, caller: Caller) => number | void | Promise<number | void>;

export interface Call {
  /** In the order of the C declaration. Trailing ones that nothing reads may be left out. */
  readonly parameters: Parameters;
  /** Whether it fails with the sticky error once a kernel has faulted. */
  readonly needsDevice: boolean;
  readonly handle: Handler<never>;
}

/** A call that uses the device. */
export function call<const P extends Parameters>(parameters: P, handle: Handler<Arguments<P>>): Call {
  return { parameters, handle, needsDevice: true };
}

/** A call that still works after a kernel has faulted. */
export function hostCall<const P extends Parameters>(parameters: P, handle: Handler<Arguments<P>>): Call {
  return { parameters, handle, needsDevice: false };
}
