import type { DeviceFunction, Dim3 } from '../../../emulator/index';
import { CALL_NAMES, demangle, type ApiCall, type CudaProcess } from '../../host/index';
import { displayName } from '../../symbols/index';
import { wildcardSource } from '../checks/kernel-filter';
import { formatAddress, formatDim3 } from '../lanes';

const COPY_KINDS = ['HostToHost', 'HostToDevice', 'DeviceToHost', 'DeviceToDevice', 'Default'];

export interface CallArgument {
  readonly name: string;
  readonly text: string;
  /** For a condition, if it is a number or an address. */
  readonly value?: number;
}

/** Whether the name of a function breakpoint, in which `*` stands for any text, is that of some API calls. */
export function callsNamed(pattern: string): Set<string> {
  const names = new RegExp(`^${wildcardSource(pattern.trim())}$`);
  return new Set(pattern.trim().startsWith('cu') ? CALL_NAMES.filter((name) => names.test(name)) : []);
}

export function isLaunch({ name, parameters }: ApiCall): boolean {
  return Object.values(parameters).includes('arguments') || name.endsWith('GraphLaunch');
}

/** PTX does not say whether an integer has a sign, but the kernel's mangled name does. */
function kernelArguments(kernel: DeviceFunction, packed: Buffer): string {
  const types = /\(([^()<>]*)\)$/.exec(demangle(kernel.name))?.[1].split(', ') ?? [];
  let end = 0;
  const texts = kernel.parameters.map(({ declaration: { size, type, dimensions } }, index) => {
    const bytes = packed.subarray(end, (end += size));
    const declared = types[index] ?? '';
    if (bytes.length < size || dimensions.length > 0 || size > 8) return `{${size} bytes}`;
    if (type === 'f32' || declared === 'float') return String(Number(bytes.readFloatLE().toPrecision(7)));
    if (type === 'f64' || declared === 'double') return String(bytes.readDoubleLE());
    const bits = size === 8 ? bytes.readBigUInt64LE() : BigInt(bytes.readUIntLE(0, size));
    if (declared.endsWith('*') || !declared || declared.startsWith('T')) return `0x${bits.toString(16)}`;
    return String(declared.startsWith('unsigned') ? bits : BigInt.asIntN(8 * size, bits));
  });
  return `(${texts.join(', ')})`;
}

/** It must be asked during the call, since memory and kernels come and go. The text is made when it is wanted. */
export function decodeArguments({ name: call, parameters, values }: ApiCall, cuda: CudaProcess): () => CallArgument[] {
  const kernel = typeof values.kernel === 'number' ? cuda.kernelAt(values.kernel) : undefined;
  const entries = Object.entries(parameters);
  const kinds = entries.map(([name, type]) => type === 'pointer' && cuda.memoryKind(values[name] as number));
  const packed = values.packed instanceof Buffer ? Buffer.from(values.packed) : undefined;
  const textOf = (name: string, type: string, index: number): string => {
    const value = values[name];
    if (type === 'arguments') return kernel && packed ? kernelArguments(kernel, packed) : '(…)';
    if (name === 'kernel' && kernel) return displayName(kernel.name);
    if (name === 'kind' && call.includes('Memcpy') && COPY_KINDS[value as number]) {
      return `cudaMemcpy${COPY_KINDS[value as number]}`;
    }
    if (type === 'pointer')
      return value ? formatAddress(value as number) + (kinds[index] ? ` (${kinds[index]})` : '') : '0';
    return type === 'string'
      ? JSON.stringify(value)
      : Array.isArray(value)
        ? formatDim3(value as unknown as Dim3)
        : String(value);
  };
  return () =>
    entries.map(([name, type], index) => ({
      name: type === 'arguments' ? 'arguments' : name,
      text: textOf(name, type, index),
      value: typeof values[name] === 'number' ? values[name] : undefined,
    }));
}
