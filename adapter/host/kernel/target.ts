import { once } from 'node:events';
import {
  type DeviceFunction,
  type Dim3,
  type Launch,
  LaunchError,
  LIMITS,
  type Variable,
} from '../../../emulator/index';
import { UserError } from '../../errors';
import { demangle } from '../demangle';
import { loadModule, readingPtx } from '../load';
import { type Executor, type Exit, KILLED, type ProgramRequest, type Target } from '../target';
import { type BufferParameter, isBuffer, parseBuffer, saveBuffer } from './buffers';
import { cNameOf } from './elements';
import { parseScalar } from './scalars';
import { selectKernel } from './select';

const POINTER_BYTES = 8;

function signatureOf({ name, parameters }: DeviceFunction): string {
  const types = parameters.map(({ declaration: { type, dimensions, size } }) =>
    dimensions.length ? `${size} bytes` : `.${type}`,
  );
  return name.startsWith('_Z') ? demangle(name) : `${name}(${types.join(', ')})`;
}

/** The block that `.reqntid` demands, if the kernel has one. */
function requiredBlock(kernel: DeviceFunction): Dim3 | undefined {
  const extents = kernel.ptx.directives.get('reqntid');
  return extents && [extents[0], extents[1] ?? 1, extents[2] ?? 1];
}

/** One launch of one kernel, with no host program. */
export class KernelTarget implements Target {
  private readonly buffers = new Map<number, BufferParameter>();
  private readonly killed = new AbortController();

  constructor(
    private readonly text: string,
    private readonly name: string,
    private readonly request: ProgramRequest,
    private readonly cwd: string,
  ) {}

  async run(executor: Executor): Promise<Exit> {
    const { device } = executor;
    const { signal } = this.killed;
    const kernel = selectKernel(loadModule(executor, this.text, this.name), this.request.kernel);
    const launch = this.start(executor, kernel);
    if (!signal.aborted) await Promise.race([once(signal, 'abort'), executor.execute(launch)]);
    if (signal.aborted) return KILLED;
    // Half a result must not replace a file that may hold a whole one.
    if (launch.failure) return { status: 1 };
    for (const [address, buffer] of this.buffers)
      saveBuffer(buffer, device.memory.bytes(address, buffer.bytes.length)!);
    return { status: 0 };
  }

  kill(): void {
    this.killed.abort();
  }

  private start(executor: Executor, kernel: DeviceFunction): Launch {
    const { grid = [1, 1, 1], block = requiredBlock(kernel) ?? [1, 1, 1], sharedBytes = 0 } = this.request;
    const parameters = this.bind(executor, kernel);
    // There is no host program to opt in to more shared memory.
    kernel.maxDynamicSharedBytes = LIMITS.sharedBytesOptIn - kernel.staticSharedBytes;
    try {
      return readingPtx(() => executor.device.launch(kernel, { grid, block, sharedBytes }, parameters));
    } catch (error) {
      throw error instanceof LaunchError
        ? new UserError(`Cannot launch ${signatureOf(kernel)}: ${error.message}.`)
        : error;
    }
  }

  private bind(executor: Executor, kernel: DeviceFunction): Buffer {
    const { params = [] } = this.request;
    const wanted = kernel.parameters.length;
    if (params.length !== wanted) {
      throw new UserError(
        `${signatureOf(kernel)} takes ${wanted} parameter${wanted === 1 ? '' : 's'}, but got ${params.length}. ` +
          "Give one --param for each, such as 42 or 'f32[1024]'.",
      );
    }
    const bytes = Buffer.alloc(kernel.parameterBytes);
    for (const [index, { declaration, offset }] of kernel.parameters.entries()) {
      const text = params[index].trim();
      try {
        bytes.set(isBuffer(text) ? this.allocate(executor, text, declaration) : parseScalar(text, declaration), offset);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        throw new UserError(
          `Parameter ${index + 1} of ${signatureOf(kernel)}, "${text}": ${error.message.replace(/\.$/, '')}.`,
        );
      }
    }
    return bytes;
  }

  /** Gives the pointer to a new buffer. */
  private allocate(executor: Executor, text: string, { name, type, size }: Variable): Uint8Array {
    if (size !== POINTER_BYTES || type === 'f64')
      throw new UserError(`the kernel takes a .${type} value here, not a buffer`);
    const buffer = parseBuffer(text, this.cwd);
    if (buffer.bytes.length === 0) throw new UserError('the file holds no elements. For a null pointer, write 0');
    const { device } = executor;
    const allocation = device.memory.allocate(buffer.bytes.length, { name });
    if (!allocation) throw new UserError('the device has no room for it');
    device.memory.write(allocation.address, buffer.bytes);
    executor.bufferMade?.(allocation, cNameOf(buffer.type));
    this.buffers.set(allocation.address, buffer);
    return new Uint8Array(BigUint64Array.of(BigInt(allocation.address)).buffer);
  }
}
