import { type Arguments, call, type Call, type Parameters } from '../call';
import type { Context } from '../context';
import { submit, submitAndWait, type Work } from '../execution/work';
import { COPY_3D, decodeCopy } from '../memory/copy-3d';
import { DEFAULT_KIND, linear } from '../memory/transfer';
import { byRelease } from '../release';
import { CudaError, invalidValue } from '../status';
import { loadWords } from '../transport/struct';
import { checkOrdinal } from './device';

/** The parameters that describe some work, in a stream or in a graph. */
export interface WorkForm<P extends Parameters> {
  readonly parameters: P;
  build(values: Arguments<P>, context: Context): Work | Promise<Work>;
}

export function workForm<const P extends Parameters>(parameters: P, build: WorkForm<P>['build']): WorkForm<P> {
  return { parameters, build };
}

/** A call and its `Async` twin, which takes a stream as well. */
export function withAsync<const P extends Parameters>(
  name: string,
  parameters: P,
  build: WorkForm<P>['build'],
): Record<string, Call> {
  return {
    [name]: call(parameters, async (values, context) => submitAndWait(await build(values, context), context)),
    [name.replace(/(_v\d)?$/, 'Async$&')]: call({ ...parameters, stream: 'pointer' }, async (values, context) =>
      submit(values.stream as number, await build(values as Arguments<P>, context), context),
    ),
  };
}

export function linearCopy(to: number, from: number, count: number, kind: number): Work {
  return { kind: 'memcpy', copy: linear(to, from, count, kind) };
}

/** `deviceSide` is the bit of the kind that must be set: 1 for a copy to the symbol, and 2 for one from it. */
function symbolAddress(
  { symbol, offset, count, kind }: Record<'symbol' | 'offset' | 'count' | 'kind', number>,
  deviceSide: number,
  context: Context,
): number {
  const { address, declaration } = context.symbol(symbol);
  if (kind !== DEFAULT_KIND && !(kind & deviceSide)) {
    throw new CudaError('cudaErrorInvalidMemcpyDirection', 'the kind puts the symbol on the host');
  }
  if (offset + count <= declaration.size) return address + offset;
  throw invalidValue(
    `${count} bytes from offset ${offset} do not fit in the symbol, which has ${declaration.size} bytes`,
  );
}

const SYMBOL_RANGE = { count: 'size', offset: 'size', kind: 'int' } as const;

export const LINEAR_COPY = workForm(
  { to: 'pointer', from: 'pointer', count: 'size', kind: 'int' },
  ({ to, from, count, kind }) => linearCopy(to, from, count, kind),
);
export const COPY_TO_SYMBOL = workForm({ symbol: 'pointer', from: 'pointer', ...SYMBOL_RANGE }, (values, context) =>
  linearCopy(symbolAddress(values, 1, context), values.from, values.count, values.kind),
);
export const COPY_FROM_SYMBOL = workForm({ to: 'pointer', symbol: 'pointer', ...SYMBOL_RANGE }, (values, context) =>
  linearCopy(values.to, symbolAddress(values, 2, context), values.count, values.kind),
);
export const BOX_COPY = workForm({ description: 'pointer' }, async ({ description }, context) => {
  const declared = await context.caller.read(description, COPY_3D.size);
  return { kind: 'memcpy', copy: decodeCopy(COPY_3D.decode(declared, 0), context), declared };
});

const BATCH = {
  to: 'pointer',
  from: 'pointer',
  sizes: 'pointer',
  count: 'size',
  hints: 'pointer',
  hintIndexes: 'pointer',
  hintCount: 'size',
} as const;

async function copyBatch(
  values: Arguments<typeof BATCH> & { readonly stream: number },
  context: Context,
): Promise<void> {
  const read = (list: number): Promise<readonly number[]> => loadWords(list, values.count, context.caller);
  const [to, from, sizes] = [await read(values.to), await read(values.from), await read(values.sizes)];
  for (const [index, size] of sizes.entries())
    await submit(values.stream, linearCopy(to[index], from[index], size, DEFAULT_KIND), context);
}

export const COPY_CALLS = {
  ...withAsync('cudaMemcpy', LINEAR_COPY.parameters, LINEAR_COPY.build),
  ...withAsync('cudaMemcpyToSymbol', COPY_TO_SYMBOL.parameters, COPY_TO_SYMBOL.build),
  ...withAsync('cudaMemcpyFromSymbol', COPY_FROM_SYMBOL.parameters, COPY_FROM_SYMBOL.build),
  ...withAsync('cudaMemcpy3D', BOX_COPY.parameters, BOX_COPY.build),
  ...withAsync(
    'cudaMemcpy2D',
    { to: 'pointer', toPitch: 'size', from: 'pointer', fromPitch: 'size', width: 'size', height: 'size', kind: 'int' },
    (copy) => ({ kind: 'memcpy', copy }),
  ),
  ...withAsync(
    'cudaMemcpyPeer',
    { to: 'pointer', toDevice: 'int', from: 'pointer', fromDevice: 'int', count: 'size' },
    ({ to, toDevice, from, fromDevice, count }) => {
      for (const ordinal of [toDevice, fromDevice]) checkOrdinal(ordinal, 'error');
      return linearCopy(to, from, count, DEFAULT_KIND);
    },
  ),
  cudaMemcpyBatchAsync: byRelease(
    call({ ...BATCH, failed: 'pointer', stream: 'pointer' }, copyBatch),
    call({ ...BATCH, stream: 'pointer' }, copyBatch),
  ),

  ...withAsync('cudaMemset', { to: 'pointer', value: 'int', count: 'size' }, ({ to, value, count }) => ({
    kind: 'memset',
    fill: { to, value, width: count, height: 1, pitch: count },
  })),
  ...withAsync(
    'cudaMemset2D',
    { to: 'pointer', pitch: 'size', value: 'int', width: 'size', height: 'size' },
    (fill) => ({ kind: 'memset', fill }),
  ),
  ...withAsync(
    'cudaMemset3D',
    { target: 'pitched', value: 'int', extent: 'extent' },
    ({ target: [to, pitch, , rows], value, extent: [width, height, depth] }) => {
      if (depth > 1 && height > rows) throw invalidValue(`the region has ${height} rows, but a plane has ${rows}`);
      return { kind: 'memset', fill: { to, pitch, slice: pitch * rows, value, width, height, depth } };
    },
  ),

  cudaGetSymbolAddress: call({ result: 'pointer', symbol: 'pointer' }, ({ result, symbol }, context, caller) =>
    caller.setWord(result, context.symbol(symbol).address),
  ),
  cudaGetSymbolSize: call({ result: 'pointer', symbol: 'pointer' }, ({ result, symbol }, context, caller) =>
    caller.setWord(result, context.symbol(symbol).declaration.size),
  ),
};
