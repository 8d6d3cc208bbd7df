import type { Dim3 } from '../../../../emulator/index';
import { call, type Call } from '../call';
import type { Context } from '../context';
import type { Work } from '../execution/work';
import { boxCopy, type Side } from '../memory/copy-3d';
import { DEFAULT_KIND } from '../memory/transfer';
import { CudaError, hex, invalidValue, unsupported } from '../status';
import { arrayOf, EXTENT, load, loadWords, struct, UINT, WORD } from '../transport/struct';
import { linearCopy, withAsync } from './copies';

/** `CUmemorytype` */
const MEMORY = { host: 1, device: 2, array: 3 };
const PLACE = { type: UINT, host: WORD, device: WORD, array: WORD };
const SIDE_2D = struct({ x: WORD, y: WORD, ...PLACE, pitch: WORD });
const SIDE_3D = struct({ position: EXTENT, level: WORD, ...PLACE, reserved: WORD, pitch: WORD, height: WORD });
const COPY_2D = struct({ from: SIDE_2D, to: SIDE_2D, width: WORD, height: WORD });
const COPY_3D = struct({ from: SIDE_3D, to: SIDE_3D, extent: EXTENT });

function sideOf(
  { type, host, device, array, pitch }: Record<keyof typeof PLACE | 'pitch', number>,
  position: Dim3,
  height: number,
): Side {
  return {
    array: type === MEMORY.array ? array : 0,
    position,
    pointer: { address: type === MEMORY.host ? host : device, pitch, height },
  };
}

async function copy2D({ description }: { description: number }, context: Context): Promise<Work> {
  const { from, to, width, height } = await load(COPY_2D, description, context.caller);
  const [target, source] = [to, from].map((side) => sideOf(side, [side.x, side.y, 0], 0));
  return { kind: 'memcpy', copy: boxCopy(target, source, [width, height, 1], DEFAULT_KIND, context) };
}

async function copy3D({ description }: { description: number }, context: Context): Promise<Work> {
  const { from, to, extent } = await load(COPY_3D, description, context.caller);
  const [target, source] = [to, from].map((side) => sideOf(side, side.position, side.height));
  return { kind: 'memcpy', copy: boxCopy(target, source, extent, DEFAULT_KIND, context) };
}

function copying(name: string, kind: number): Record<string, Call> {
  return withAsync(name, { to: 'pointer', from: 'pointer', count: 'size' }, ({ to, from, count }) =>
    linearCopy(to, from, count, kind),
  );
}

/** Only the blocking calls have a version in their names. */
function filling(bits: number): Record<string, Call> {
  const elementBytes = bits / 8;
  const calls = {
    ...withAsync(`cuMemsetD${bits}`, { to: 'pointer', value: 'int', count: 'size' }, ({ to, value, count }) => ({
      kind: 'memset',
      fill: { to, value, elementBytes, width: count * elementBytes, pitch: count * elementBytes, height: 1 },
    })),
    ...withAsync(
      `cuMemsetD2D${bits}`,
      { to: 'pointer', pitch: 'size', value: 'int', count: 'size', height: 'size' },
      (values) => ({
        kind: 'memset',
        fill: { ...values, elementBytes, width: values.count * elementBytes },
      }),
    ),
  };
  return Object.fromEntries(Object.entries(calls).map(([name, each]) => [name.replace(/\d$/, '$&_v2'), each]));
}

/** By `CUpointer_attribute`. Memory that CUDA does not know gives zeros. */
async function pointerAttribute(
  attribute: number,
  address: number,
  { memory, contexts }: Context,
): Promise<ArrayBufferView> {
  const range = memory.rangeAt(address);
  const { device, host } = await memory.pointersTo(address);
  const word = (value = 0): ArrayBufferView => BigUint64Array.of(BigInt(range ? value : 0));
  const int = (value: number): ArrayBufferView => Int32Array.of(range ? value : 0);
  const answers: Partial<Record<number, ArrayBufferView>> = {
    1: word(contexts.handles.handleOf(contexts.current())),
    2: int(range?.kind === 'pinned' ? MEMORY.host : MEMORY.device),
    3: word(device),
    4: word(host),
    7: word(range?.address),
    8: int(Number(range?.kind === 'managed')),
    9: int(0),
    11: word(range?.address),
    12: word(range?.size),
  };
  if (!answers[attribute]) throw unsupported(`asked for attribute ${attribute} of a pointer`);
  return answers[attribute];
}

export const DRIVER_MEMORY_CALLS = {
  ...copying('cuMemcpy', DEFAULT_KIND),
  ...copying('cuMemcpyHtoD_v2', 1),
  ...copying('cuMemcpyDtoH_v2', 2),
  ...copying('cuMemcpyDtoD_v2', 3),
  ...withAsync('cuMemcpy2D_v2', { description: 'pointer' }, copy2D),
  cuMemcpy2DUnaligned_v2: withAsync('blocking', { description: 'pointer' }, copy2D).blocking,
  ...withAsync('cuMemcpy3D_v2', { description: 'pointer' }, copy3D),
  ...filling(8),
  ...filling(16),
  ...filling(32),

  cuMemGetAddressRange_v2: call(
    { base: 'pointer', size: 'pointer', address: 'pointer' },
    ({ base, size, address }, { memory }, caller) => {
      const range = memory.rangeAt(address);
      if (!range) throw invalidValue(`${hex(address)} lies outside every allocation`);
      if (base) caller.setWord(base, range.address);
      if (size) caller.setWord(size, range.size);
    },
  ),

  cuPointerGetAttribute: call(
    { result: 'pointer', attribute: 'int', address: 'pointer' },
    async ({ result, attribute, address }, context, caller) => {
      // This is how programs ask whether a pointer is CUDA's.
      if (!context.memory.rangeAt(address))
        throw new CudaError('cudaErrorInvalidValue', `${hex(address)} is a host pointer`, { severity: 'none' });
      caller.set(result, await pointerAttribute(attribute, address, context));
    },
  ),

  cuPointerGetAttributes: call(
    { count: 'int', list: 'pointer', results: 'pointer', address: 'pointer' },
    async ({ count, list, results, address }, context, caller) => {
      const attributes = await load(arrayOf(UINT, count), list, caller);
      for (const [index, result] of (await loadWords(results, count, caller)).entries())
        caller.set(result, await pointerAttribute(attributes[index], address, context));
    },
  ),
};
