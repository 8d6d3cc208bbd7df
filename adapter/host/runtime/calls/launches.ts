import type { Dim3, LaunchShape } from '../../../../emulator/index';
import { call, type Call, hostCall } from '../call';
import type { Context } from '../context';
import { checkLaunch, type KernelRun, layOut, readExtra } from '../execution/launch';
import { submit } from '../execution/work';
import { invalidValue, unsupported } from '../status';
import { arrayOf, DIM3, type Layout, load, struct, UINT, WORD } from '../transport/struct';
import { recordEvent } from './events';

/** `cudaLaunchAttributeID`. The others are hints, or allow an overlap that never happens here. */
export const LAUNCH_ATTRIBUTE = {
  cooperative: 2,
  cluster: 4,
  programmaticEvent: 7,
  completionEvent: 12,
  deviceUpdatable: 13,
};
const ATTRIBUTE = struct({ id: UINT, padding: UINT, value: arrayOf(UINT, 16) });

/** In warp instructions: about a millisecond. */
const SHORT_LAUNCH = 200_000;

interface Request extends LaunchShape {
  readonly kernel: number;
  readonly packed: Buffer;
  readonly stream: number;
  readonly extra?: number;
}

interface Configuration extends LaunchShape {
  readonly stream: number;
  readonly attributes: number;
  readonly count: number;
}

function enqueue(
  { kernel: handle, grid, block, sharedBytes, stream }: Request,
  parameters: Buffer,
  cooperative: boolean,
  context: Context,
): Promise<void> | void {
  const run: KernelRun = {
    kind: 'kernel',
    handle,
    kernel: context.kernel(handle),
    shape: { grid, block, sharedBytes },
    parameters,
    cooperative,
  };
  if (context.stream(stream).capture) checkLaunch(run, context);
  return submit(stream, run, context);
}

function launch(request: Request, cooperative: boolean, context: Context): Promise<void> | void {
  const { packed, extra } = request;
  const kernel = context.kernel(request.kernel);
  if (!extra) return enqueue(request, layOut(kernel, packed), cooperative, context);
  if (packed.length > 0) throw invalidValue('the arguments are given both as an array and as extras');
  return readExtra(kernel, extra, context.caller).then((parameters) =>
    enqueue(request, parameters, cooperative, context),
  );
}

/** A launch that is repeated in a loop is not waited for, if nobody could tell. Waiting costs more than a short one. */
async function launchDirectly(request: Request, cooperative: boolean, context: Context): Promise<void> {
  const { device, memory, executor, caller } = context;
  const start = device.clock;
  await launch(request, cooperative, context);
  const isQuiet = !executor.host && !memory.isShared && !request.extra && !cooperative;
  if (isQuiet && device.clock - start < SHORT_LAUNCH && !context.kernel(request.kernel).callsSystem)
    caller.trust = 'GRANT';
}

/** Refuses the attributes that would change what a kernel does in ways that we lack. */
export function checkAttribute(id: number, value: readonly number[]): void {
  if (id === LAUNCH_ATTRIBUTE.cluster && value.slice(0, 3).some((size) => size > 1))
    throw unsupported('launched a kernel in clusters');
  if (id === LAUNCH_ATTRIBUTE.deviceUpdatable && value[0])
    throw unsupported('made a kernel node that the device can update');
}

async function launchConfigured(
  layout: Layout<Configuration>,
  values: Pick<Request, 'kernel' | 'packed' | 'extra'> & { readonly configuration: number },
  context: Context,
): Promise<void> {
  const configuration = await load(layout, values.configuration, context.caller);
  const attributes = await load(arrayOf(ATTRIBUTE, configuration.count), configuration.attributes, context.caller);
  for (const { id, value } of attributes) checkAttribute(id, value);
  const cooperative = attributes.some(({ id, value }) => id === LAUNCH_ATTRIBUTE.cooperative && value[0] !== 0);
  await launch({ ...configuration, ...values }, cooperative, context);
  for (const { id, value } of attributes) {
    if (id !== LAUNCH_ATTRIBUTE.programmaticEvent && id !== LAUNCH_ATTRIBUTE.completionEvent) continue;
    await recordEvent({ event: value[0] + value[1] * 2 ** 32, stream: configuration.stream }, context);
  }
}

function configuration(sharedBytes: Layout<number>): Layout<Configuration> {
  return struct({ grid: DIM3, block: DIM3, sharedBytes, stream: WORD, attributes: WORD, count: UINT });
}

function runtimeLaunch(cooperative: boolean): Call {
  return call(
    { kernel: 'pointer', grid: 'dim3', block: 'dim3', packed: 'arguments', sharedBytes: 'size', stream: 'pointer' },
    (request, context) => launchDirectly(request, cooperative, context),
  );
}

const DRIVER_LAUNCH = {
  kernel: 'pointer',
  gridX: 'int',
  gridY: 'int',
  gridZ: 'int',
  x: 'int',
  y: 'int',
  z: 'int',
  shared: 'int',
  stream: 'pointer',
  packed: 'arguments',
} as const;

function driverShape({
  gridX,
  gridY,
  gridZ,
  x,
  y,
  z,
  shared,
}: Record<'gridX' | 'gridY' | 'gridZ' | 'x' | 'y' | 'z' | 'shared', number>): LaunchShape {
  const grid: Dim3 = [gridX, gridY, gridZ];
  return { grid, block: [x, y, z], sharedBytes: shared >>> 0 };
}

const CONFIGURED = { configuration: 'pointer', kernel: 'pointer', packed: 'arguments' } as const;

export const LAUNCH_CALLS = {
  cudaLaunchKernel: runtimeLaunch(false),
  __cudaLaunchKernel: runtimeLaunch(false),
  cudaLaunchCooperativeKernel: runtimeLaunch(true),
  cudaLaunchKernelExC: call(CONFIGURED, (values, context) => launchConfigured(configuration(WORD), values, context)),

  cuLaunchKernel: call({ ...DRIVER_LAUNCH, extra: 'pointer' }, (values, context) =>
    launchDirectly({ ...values, ...driverShape(values) }, false, context),
  ),
  cuLaunchCooperativeKernel: call(DRIVER_LAUNCH, (values, context) =>
    launch({ ...values, ...driverShape(values) }, true, context),
  ),
  cuLaunchKernelEx: call({ ...CONFIGURED, extra: 'pointer' }, (values, context) =>
    launchConfigured(configuration(UINT), values, context),
  ),

  __warpstepParameterSizes: hostCall({ kernel: 'pointer' }, ({ kernel }, context, caller) => {
    const sizes = context.kernels.get(kernel)?.parameters.map(({ declaration }) => declaration.size) ?? [];
    return caller.keep(Buffer.from(Uint32Array.of(sizes.length, ...sizes).buffer));
  }),
};
