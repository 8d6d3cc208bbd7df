import { call, type Call, type Parameters } from '../call';
import type { Context } from '../context';
import { submitAndWait, type Work } from '../execution/work';
import { boxCopy, type Side } from '../memory/copy-3d';
import { DEFAULT_KIND } from '../memory/transfer';
import { CudaError, invalidValue } from '../status';
import { sizeOf } from '../textures/arrays';
import { linearCopy, withAsync, type WorkForm } from './copies';

/** The bits of a `cudaMemcpyKind` that say which sides are on the device. */
const [TO_DEVICE, FROM_DEVICE] = [1, 2];

const inArray = (array: number, x: number, y: number): Side => ({
  array,
  position: [x, y, 0],
  pointer: { address: 0, pitch: 0, height: 0 },
});
const inMemory = (address: number, pitch: number): Side => ({
  array: 0,
  position: [0, 0, 0],
  pointer: { address, pitch, height: 0 },
});

function checked(kind: number, sides: number): number {
  if (kind === DEFAULT_KIND || (kind & sides) === sides) return kind;
  throw new CudaError('cudaErrorInvalidMemcpyDirection', 'the kind puts an array on the host');
}

function rectangle(
  to: Side,
  from: Side,
  { width, height, kind }: Record<'width' | 'height' | 'kind', number>,
  context: Context,
): Work {
  const sides = (to.array && TO_DEVICE) | (from.array && FROM_DEVICE);
  return { kind: 'memcpy', copy: boxCopy(to, from, [width, height, 1], checked(kind, sides), context) };
}

/** The address of a run of bytes, which may go on from one row to the next. */
function runIn({ arrays }: Context, handle: number, count: number, x: number, y = 0): number {
  const array = arrays.get(handle);
  const offset = y * array.width * array.elementBytes + x;
  if (offset + count <= sizeOf(array)) return array.address + offset;
  throw invalidValue(`${count} bytes from offset ${offset} do not fit in the array, which has ${sizeOf(array)} bytes`);
}

function waiting<const P extends Parameters>(parameters: P, build: WorkForm<P>['build']): Call {
  return call(parameters, async (values, context) => submitAndWait(await build(values, context), context));
}

const TO = { to: 'pointer', toX: 'size', toY: 'size' } as const;
const FROM = { from: 'pointer', fromX: 'size', fromY: 'size' } as const;
const RECTANGLE = { width: 'size', height: 'size', kind: 'int' } as const;
const RUN = { count: 'size', kind: 'int' } as const;
const DRIVER_TO = { to: 'pointer', toX: 'size', from: 'pointer', count: 'size' } as const;
const DRIVER_FROM = { to: 'pointer', from: 'pointer', fromX: 'size', count: 'size' } as const;

const driverTo: WorkForm<typeof DRIVER_TO>['build'] = ({ to, toX, from, count }, context) =>
  linearCopy(runIn(context, to, count, toX), from, count, DEFAULT_KIND);
const driverFrom: WorkForm<typeof DRIVER_FROM>['build'] = ({ to, from, fromX, count }, context) =>
  linearCopy(to, runIn(context, from, count, fromX), count, DEFAULT_KIND);

export const ARRAY_COPY_CALLS = {
  ...withAsync('cudaMemcpy2DToArray', { ...TO, from: 'pointer', pitch: 'size', ...RECTANGLE }, (v, context) =>
    rectangle(inArray(v.to, v.toX, v.toY), inMemory(v.from, v.pitch), v, context),
  ),
  ...withAsync('cudaMemcpy2DFromArray', { to: 'pointer', pitch: 'size', ...FROM, ...RECTANGLE }, (v, context) =>
    rectangle(inMemory(v.to, v.pitch), inArray(v.from, v.fromX, v.fromY), v, context),
  ),
  cudaMemcpy2DArrayToArray: waiting({ ...TO, ...FROM, ...RECTANGLE }, (v, context) =>
    rectangle(inArray(v.to, v.toX, v.toY), inArray(v.from, v.fromX, v.fromY), v, context),
  ),

  ...withAsync('cudaMemcpyToArray', { ...TO, from: 'pointer', ...RUN }, (v, context) =>
    linearCopy(runIn(context, v.to, v.count, v.toX, v.toY), v.from, v.count, checked(v.kind, TO_DEVICE)),
  ),
  ...withAsync('cudaMemcpyFromArray', { to: 'pointer', ...FROM, ...RUN }, (v, context) =>
    linearCopy(v.to, runIn(context, v.from, v.count, v.fromX, v.fromY), v.count, checked(v.kind, FROM_DEVICE)),
  ),
  cudaMemcpyArrayToArray: waiting({ ...TO, ...FROM, ...RUN }, (v, context) => {
    const [to, from] = [runIn(context, v.to, v.count, v.toX, v.toY), runIn(context, v.from, v.count, v.fromX, v.fromY)];
    return linearCopy(to, from, v.count, checked(v.kind, TO_DEVICE | FROM_DEVICE));
  }),

  ...withAsync('cuMemcpyHtoA_v2', DRIVER_TO, driverTo),
  ...withAsync('cuMemcpyAtoH_v2', DRIVER_FROM, driverFrom),
  cuMemcpyDtoA_v2: waiting(DRIVER_TO, driverTo),
  cuMemcpyAtoD_v2: waiting(DRIVER_FROM, driverFrom),
  cuMemcpyAtoA_v2: waiting(
    { to: 'pointer', toX: 'size', from: 'pointer', fromX: 'size', count: 'size' },
    (v, context) => driverTo({ ...v, from: runIn(context, v.from, v.count, v.fromX) }, context),
  ),
};
