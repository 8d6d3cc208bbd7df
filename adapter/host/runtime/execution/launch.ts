import {
  checkLaunch as checkShape,
  type DeviceFunction,
  type Launch,
  LaunchError,
  type LaunchShape,
} from '../../../../emulator/index';
import { drainOutput } from '../../drain';
import { readingPtx } from '../../load';
import type { Context } from '../context';
import type { Child } from '../device-runtime/grid';
import { CudaError, FAULT_STATUS, invalidValue, type Status } from '../status';
import type { Caller } from '../transport/caller';
import { load, loadWords, WORD } from '../transport/struct';
import { hasSystemAtomics } from './module-traits';
import { cooperativeBlocks } from './occupancy';

const LAUNCH_STATUS: Record<LaunchError['reason'], Status> = {
  shape: 'cudaErrorInvalidConfiguration',
  'launch-bounds': 'cudaErrorInvalidValue',
  'shared-memory': 'cudaErrorInvalidValue',
  'out-of-memory': 'cudaErrorLaunchOutOfResources',
};
/** The keys of a launch's `extra` list. */
const EXTRA = { end: 0, buffer: 1, size: 2 };
/** Cooperative groups keep a size and a barrier there. */
const WORKSPACE_BYTES = 8;

export interface KernelRun {
  readonly kind: 'kernel';
  /** What the program calls the kernel. */
  readonly handle: number;
  readonly kernel: DeviceFunction;
  readonly shape: LaunchShape;
  readonly parameters: Buffer;
  readonly cooperative: boolean;
}

/** Puts each packed argument at its parameter's offset. */
export function layOut(kernel: DeviceFunction, packed: Buffer): Buffer {
  if (packed.length === kernel.parameterBytes) return packed;
  if (packed.length === 0) throw invalidValue('the argument array is null');
  const parameters = Buffer.allocUnsafe(kernel.parameterBytes).fill(0);
  let start = 0;
  for (const { declaration, offset } of kernel.parameters)
    packed.copy(parameters, offset, start, (start += declaration.size));
  return parameters;
}

/** Reads an array of pointers to the arguments. */
export async function readArguments(kernel: DeviceFunction, list: number, caller: Caller): Promise<Buffer> {
  const pointers = await loadWords(list, list ? kernel.parameters.length : 0, caller);
  const values: Buffer[] = [];
  for (const pointer of pointers)
    values.push(await caller.read(pointer, kernel.parameters[values.length].declaration.size));
  return layOut(kernel, Buffer.concat(values));
}

/** Reads arguments that the program has laid out itself. */
export async function readExtra(kernel: DeviceFunction, list: number, caller: Caller): Promise<Buffer> {
  const options = new Map<number, number>();
  for (let key; (key = await load(WORD, list, caller)) !== EXTRA.end; list += 2 * WORD.size) {
    if (key !== EXTRA.buffer && key !== EXTRA.size) throw invalidValue(`${key} is not a key for the list of extras`);
    options.set(key, await load(WORD, list + WORD.size, caller));
  }
  const size = options.size > 0 ? await load(WORD, options.get(EXTRA.size) ?? 0, caller) : 0;
  if (size < kernel.parameterBytes)
    throw invalidValue(`the kernel takes ${kernel.parameterBytes} bytes of arguments, not ${size}`);
  return kernel.parameterBytes > 0
    ? caller.read(options.get(EXTRA.buffer) ?? 0, kernel.parameterBytes)
    : Buffer.alloc(0);
}

function translating<Result>(kernel: DeviceFunction, step: () => Result): Result {
  try {
    return readingPtx(step);
  } catch (error) {
    if (!(error instanceof LaunchError)) throw error;
    throw new CudaError(LAUNCH_STATUS[error.reason], error.message, { kernel: kernel.name });
  }
}

/** Refuses a launch that could not start, without starting it. */
export function checkLaunch({ kernel, shape, cooperative }: KernelRun, { device }: Context): void {
  translating(kernel, () => checkShape(kernel, shape));
  if (!cooperative) return;
  const [blocks, threads] = [shape.grid, shape.block].map(([x, y, z]) => x * y * z);
  const most = cooperativeBlocks(device, kernel, threads, shape.sharedBytes);
  if (blocks <= most) return;
  const cause = `the grid has ${blocks} blocks, and the device can hold ${most} of them at once`;
  throw new CudaError('cudaErrorCooperativeLaunchTooLarge', cause, { kernel: kernel.name });
}

async function execute(
  { kernel, shape }: Child,
  parameters: Uint8Array,
  { device, executor }: Context,
): Promise<Launch> {
  const past = executor.whilePast?.();
  if (past) await past;
  const launch = translating(kernel, () => device.launch(kernel, shape, parameters));
  await executor.execute(launch);
  return launch;
}

async function runCooperatively(run: KernelRun, context: Context): Promise<void> {
  checkLaunch(run, context);
  const { memory } = context.device;
  const workspace = memory.allocate(WORKSPACE_BYTES, { name: "the grid's barrier", zeroed: true });
  if (!workspace)
    throw new CudaError('cudaErrorLaunchOutOfResources', 'the device is full', { kernel: run.kernel.name });
  try {
    await runAlone({ ...run, shape: { ...run.shape, workspace: workspace.address } }, context);
  } finally {
    memory.free(workspace);
  }
}

async function runAlone(run: KernelRun, context: Context): Promise<void> {
  const { memory, executor } = context;
  const exchange = memory.isShared
    ? await memory.beforeLaunch(run.parameters, run.shape, hasSystemAtomics(run.kernel))
    : undefined;
  if (executor.stdio === 'capture') await drainOutput();
  const parent = await execute(run, exchange?.parameters ?? run.parameters, context);
  const launch = await context.deviceRuntime.finish(parent, (child, parameters) => execute(child, parameters, context));
  for (const mirror of exchange?.live ?? []) await mirror.toHost();
  if (!launch.failure) return;
  context.stickyError = FAULT_STATUS[launch.failure.kind];
  throw new CudaError(context.stickyError, launch.failure.message, { severity: 'none' });
}

export function runKernel(run: KernelRun, context: Context): Promise<void> {
  return run.cooperative ? runCooperatively(run, context) : runAlone(run, context);
}
