import { call, type Call } from '../call';
import type { Context } from '../context';
import { submit } from '../execution/work';
import { Pool, type Usage } from '../memory/pools';
import { CudaError, invalidValue, unsupported } from '../status';
import { requirePointer } from '../transport/caller';
import { arrayOf, load, struct, UINT, WORD } from '../transport/struct';
import { checkOrdinal } from './device';

/** `cudaMemPoolAttr`. The first three are flags, and after the threshold come pairs of a current and a highest use. */
const ATTRIBUTE = { first: 1, threshold: 4, last: 8 };
const LOCATION = struct({ type: UINT, id: UINT });
const ON_DEVICE = 1;
const MANAGED = 2;
const READ_WRITE = 3;
/** `cudaMemPoolProps` */
export const POOL_PROPERTIES = struct({
  type: UINT,
  handleTypes: UINT,
  location: LOCATION,
  security: WORD,
  maxBytes: WORD,
  reserved: arrayOf(WORD, 7),
});

async function allocateFrom(
  pool: Pool,
  { result, size, stream }: Record<'result' | 'size' | 'stream', number>,
  context: Context,
): Promise<void> {
  const { caller, graphs, memory } = context;
  requirePointer(result);
  if (context.streams.use(stream).capture && size > 0) {
    const address = await graphs.memory.reserve(size);
    await submit(stream, { kind: 'allocate', address, size }, context);
    return caller.setWord(result, address);
  }
  if (pool.usage.current + size > pool.maxBytes) {
    throw new CudaError('cudaErrorMemoryAllocation', `the pool has no room for ${size} bytes`, { severity: 'warning' });
  }
  caller.setWord(result, await memory.allocate(size, pool.kind, { onFree: () => pool.usage.add(-size) }));
  pool.usage.add(size);
}

/** Pools and graphs both number their statistics in pairs: the current use, then the highest. */
function statistic({ current, high }: Usage, index: number): number {
  return index % 2 === 0 ? current : high;
}

async function resetStatistic(usage: Usage, index: number, value: number, { caller }: Context): Promise<void> {
  if (index % 2 === 0 || (await load(WORD, value, caller)) !== 0)
    throw invalidValue('only a highest use can be set, and only to 0');
  usage.high = usage.current;
}

function poolOf(handle: number, attribute: number, { pools }: Context): Pool {
  if (attribute < ATTRIBUTE.first || attribute > ATTRIBUTE.last)
    throw invalidValue(`there is no attribute ${attribute}`);
  return pools.handles.get(handle);
}

function graphUsage(ordinal: number, attribute: number, { graphs }: Context): Usage {
  checkOrdinal(ordinal, 'error');
  if (attribute >>> 2) throw invalidValue(`there is no attribute ${attribute}`);
  return graphs.memory.usage;
}

function devicePool(which: 'default' | 'current'): Call {
  return call({ result: 'pointer', ordinal: 'int' }, ({ result, ordinal }, { pools }, caller) => {
    checkOrdinal(ordinal);
    caller.setWord(result, pools.handles.add(pools[which]));
  });
}

const POOL_ATTRIBUTE = { pool: 'pointer', attribute: 'int', value: 'pointer' } as const;
const GRAPH_ATTRIBUTE = { ordinal: 'int', attribute: 'int', value: 'pointer' } as const;

export const POOL_CALLS = {
  cudaMallocAsync: call({ result: 'pointer', size: 'size', stream: 'pointer' }, (values, context) =>
    allocateFrom(context.pools.current, values, context),
  ),
  cudaMallocFromPoolAsync: call(
    { result: 'pointer', size: 'size', pool: 'pointer', stream: 'pointer' },
    (values, context) => allocateFrom(context.pools.handles.get(values.pool), values, context),
  ),
  cudaFreeAsync: call({ address: 'pointer', stream: 'pointer' }, ({ address, stream }, context) =>
    address ? submit(stream, { kind: 'free', address }, context) : undefined,
  ),

  cudaDeviceGetDefaultMemPool: devicePool('default'),
  cudaDeviceGetMemPool: devicePool('current'),
  cudaDeviceSetMemPool: call({ ordinal: 'int', pool: 'pointer' }, ({ ordinal, pool }, { pools }) => {
    checkOrdinal(ordinal, 'error');
    pools.current = pools.handles.get(pool);
  }),

  cudaMemPoolCreate: call(
    { result: 'pointer', properties: 'pointer' },
    async ({ result, properties }, { pools }, caller) => {
      const { type, handleTypes, location, maxBytes } = await load(POOL_PROPERTIES, properties, caller);
      if (handleTypes !== 0) throw unsupported('created a memory pool to share with other processes');
      if (type === 0) throw invalidValue('the allocation type is not set');
      if (location.type === ON_DEVICE) checkOrdinal(location.id, 'error');
      const kind = type === MANAGED ? 'managed' : location.type === ON_DEVICE ? 'device' : 'pinned';
      caller.setWord(result, pools.handles.add(new Pool(kind, maxBytes || Infinity)));
    },
  ),

  cudaMemPoolDestroy: call({ pool: 'pointer' }, ({ pool: handle }, { pools }) => {
    const pool = pools.handles.get(handle);
    if (pool === pools.default) throw invalidValue("the device's default pool cannot be destroyed");
    if (pool === pools.current) pools.current = pools.default;
    pools.handles.delete(handle);
  }),

  cudaMemPoolTrimTo: call({ pool: 'pointer' }, ({ pool }, { pools }) => void pools.handles.get(pool)),

  cudaMemPoolGetAttribute: call(POOL_ATTRIBUTE, ({ pool, attribute, value }, context, caller) => {
    const { usage, settings } = poolOf(pool, attribute, context);
    if (attribute > ATTRIBUTE.threshold)
      return caller.setWord(value, statistic(usage, attribute - ATTRIBUTE.threshold - 1));
    caller.set(
      value,
      settings.get(attribute) ?? (attribute === ATTRIBUTE.threshold ? BigUint64Array.of(0n) : Int32Array.of(1)),
    );
  }),

  cudaMemPoolSetAttribute: call(POOL_ATTRIBUTE, async ({ pool, attribute, value }, context, caller) => {
    const { usage, settings } = poolOf(pool, attribute, context);
    if (attribute > ATTRIBUTE.threshold)
      return resetStatistic(usage, attribute - ATTRIBUTE.threshold - 1, value, context);
    settings.set(attribute, await caller.read(value, (attribute === ATTRIBUTE.threshold ? WORD : UINT).size));
  }),

  cudaMemPoolSetAccess: call(
    { pool: 'pointer', list: 'pointer', count: 'size' },
    async ({ pool, list, count }, { pools }, caller) => {
      pools.handles.get(pool);
      for (const { location, flags } of await load(
        arrayOf(struct({ location: LOCATION, flags: UINT }), count),
        list,
        caller,
      )) {
        if (location.type === ON_DEVICE) checkOrdinal(location.id, 'error');
        if (flags !== READ_WRITE) throw unsupported('restricted access to a memory pool');
      }
    },
  ),

  cudaMemPoolGetAccess: call(
    { result: 'pointer', pool: 'pointer', location: 'pointer' },
    async ({ result, pool, location }, { pools }, caller) => {
      const { type, id } = await load(LOCATION, location, caller);
      if (type === ON_DEVICE) checkOrdinal(id);
      caller.setInt(result, pools.handles.get(pool).kind !== 'device' || type === ON_DEVICE ? READ_WRITE : 0);
    },
  ),

  cudaDeviceGetGraphMemAttribute: call(GRAPH_ATTRIBUTE, ({ ordinal, attribute, value }, context, caller) =>
    caller.setWord(value, statistic(graphUsage(ordinal, attribute, context), attribute)),
  ),
  cudaDeviceSetGraphMemAttribute: call(GRAPH_ATTRIBUTE, ({ ordinal, attribute, value }, context) =>
    resetStatistic(graphUsage(ordinal, attribute, context), attribute, value, context),
  ),
  cudaDeviceGraphMemTrim: call({ ordinal: 'int' }, ({ ordinal }) => checkOrdinal(ordinal, 'error')),
};
