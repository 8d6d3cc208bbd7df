import { type Arguments, call, type Call } from '../call';
import type { Caller } from '../caller';
import type { Context } from '../context';
import { CudaError, invalidValue } from '../status';
import { type Copy, copy, DEFAULT_KIND, fill } from '../transfer';

type Parameters = Call['parameters'];

/** A call and its `Async` twin, which takes a stream as well. Both finish before they return. */
function withAsync<const P extends Parameters>(
  name: string,
  parameters: P,
  handle: (values: Arguments<P>, context: Context, caller: Caller) => Promise<void>,
): Record<string, Call> {
  return {
    [name]: call(parameters, async (values, context, caller) => {
      await handle(values, context, caller);
      await context.memory.synchronize();
    }),
    [`${name}Async`]: call({ ...parameters, stream: 'pointer' }, (values, context, caller) => {
      context.stream(values.stream as number);
      return handle(values as Arguments<P>, context, caller);
    }),
  };
}

function linear(to: number, from: number, count: number, kind: number): Copy {
  return { to, from, kind, width: count, height: 1, toPitch: count, fromPitch: count };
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

export const COPY_CALLS = {
  ...withAsync(
    'cudaMemcpy',
    { to: 'pointer', from: 'pointer', count: 'size', kind: 'int' },
    ({ to, from, count, kind }, context) => copy(linear(to, from, count, kind), context),
  ),
  ...withAsync(
    'cudaMemcpy2D',
    { to: 'pointer', toPitch: 'size', from: 'pointer', fromPitch: 'size', width: 'size', height: 'size', kind: 'int' },
    copy,
  ),
  ...withAsync('cudaMemcpyToSymbol', { symbol: 'pointer', from: 'pointer', ...SYMBOL_RANGE }, (values, context) =>
    copy(linear(symbolAddress(values, 1, context), values.from, values.count, values.kind), context),
  ),
  ...withAsync('cudaMemcpyFromSymbol', { to: 'pointer', symbol: 'pointer', ...SYMBOL_RANGE }, (values, context) =>
    copy(linear(values.to, symbolAddress(values, 2, context), values.count, values.kind), context),
  ),
  ...withAsync('cudaMemset', { to: 'pointer', value: 'int', count: 'size' }, ({ to, value, count }, context) =>
    fill({ to, value, width: count, height: 1, pitch: count }, context),
  ),
  ...withAsync('cudaMemset2D', { to: 'pointer', pitch: 'size', value: 'int', width: 'size', height: 'size' }, fill),

  cudaGetSymbolAddress: call({ result: 'pointer', symbol: 'pointer' }, ({ result, symbol }, context, caller) =>
    caller.setWord(result, context.symbol(symbol).address),
  ),
  cudaGetSymbolSize: call({ result: 'pointer', symbol: 'pointer' }, ({ result, symbol }, context, caller) =>
    caller.setWord(result, context.symbol(symbol).declaration.size),
  ),
};
