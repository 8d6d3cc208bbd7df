import assert from 'node:assert/strict';
import { Device, parsePtx, type Dim3, type Outcome } from '../../emulator/index';

export const HEADER = '.version 8.5\n.target sm_90\n.address_size 64\n';

export interface KernelRun {
  /** The text of a module without its header. It defines the entry `test`, which takes one pointer for each buffer. */
  ptx: string;
  buffers: readonly ArrayBufferView[];
  grid?: number | Dim3;
  block?: number | Dim3;
  sharedBytes?: number;
  inspectable?: boolean;
  /** A kind of violation that the kernel commits on purpose. */
  commits?: string;
}

export interface KernelResult {
  /** The first outcome other than running out of fuel. */
  outcome: Outcome;
  buffers: ArrayBuffer[];
  printed: string;
}

const FUEL = 1_000_000;
const SLICES = 100;
const devices = new Map<boolean, Device>();
let printed = '';

/** Each device reserves 4 GiB of address space, so tests share one of each kind. */
function sharedDevice(inspectable: boolean): Device {
  const print = (_: string, bytes: Uint8Array) => void (printed += Buffer.from(bytes).toString());
  if (!devices.has(inspectable)) devices.set(inspectable, new Device({ inspectable, checks: true, print }));
  return devices.get(inspectable)!;
}

function dim3(size: number | Dim3): Dim3 {
  return typeof size === 'number' ? [size, 1, 1] : size;
}

/** Loads a module, and gives a function that launches its kernel on fresh copies of the buffers. */
export function loadKernel(ptx: string, inspectable = false) {
  const device = sharedDevice(inspectable);
  const kernel = device.load(parsePtx(HEADER + ptx, 'test.ptx')).functions.get('test')!;
  return ({
    buffers,
    grid = 1,
    block = 32,
    sharedBytes = 0,
    commits,
  }: Omit<KernelRun, 'ptx' | 'inspectable'>): KernelResult => {
    const allocations = buffers.map((buffer) => {
      const allocation = device.memory.allocate(buffer.byteLength, {})!;
      const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength);
      device.memory.bytes(allocation.address, allocation.size)!.set(bytes);
      return allocation;
    });
    const parameters = new Uint8Array(BigUint64Array.from(allocations, ({ address }) => BigInt(address)).buffer);
    printed = '';
    const launch = device.launch(kernel, { grid: dim3(grid), block: dim3(block), sharedBytes }, parameters);
    let outcome: Outcome = { kind: 'fuel' };
    try {
      for (let slice = 0; slice < SLICES && outcome.kind === 'fuel'; slice++) {
        outcome = launch.run(FUEL);
        if (outcome.kind === 'violation' && outcome.violation.kind === commits) outcome = { kind: 'fuel' };
      }
    } finally {
      if (outcome.kind !== 'finished') launch.abort();
    }
    const copies = allocations.map(({ address, size }) => device.memory.bytes(address, size)!.slice().buffer);
    for (const allocation of allocations) device.memory.free(allocation);
    return { outcome, buffers: copies, printed };
  };
}

export function tryKernel(run: KernelRun): KernelResult {
  return loadKernel(run.ptx, run.inspectable)(run);
}

export function assertFinished({ outcome, buffers }: KernelResult): ArrayBuffer[] {
  if (outcome.kind === 'fault') assert.fail(`${outcome.fault.kind}: ${outcome.fault.message}`);
  if (outcome.kind === 'violation') assert.fail(outcome.violation.message);
  if (outcome.kind === 'unsupported') assert.fail(outcome.message);
  assert.equal(outcome.kind, 'finished');
  return buffers;
}

/** Runs to the end on a plain device and on an inspectable one, which must agree, and gives the buffers. */
export function runKernel(run: Omit<KernelRun, 'inspectable'>): ArrayBuffer[] {
  const [plain, inspected] = [false, true].map((inspectable) => assertFinished(tryKernel({ ...run, inspectable })));
  assert.deepEqual(inspected, plain, 'an inspectable device and a plain one disagree');
  return plain;
}

/**
 * Wraps statements in the entry `test`. They find the global address of each named buffer in the register of that name
 * (`%out` for `out`), the thread's index in a one-dimensional grid in `%id`, and scratch registers `%p0`, `%h0`, `%r0`,
 * `%rd0`, `%f0` and `%fd0`, 16 of each.
 */
export function entry(buffers: readonly string[], statements: string): string {
  const pointers = buffers.map(
    (name) => `.reg .b64 %${name}; ld.param.u64 %${name}, [p_${name}]; cvta.to.global.u64 %${name}, %${name};`,
  );
  return `.visible .entry test(${buffers.map((name) => `.param .u64 p_${name}`).join(', ')}) {
    .reg .pred %p<16>; .reg .b16 %h<16>; .reg .b32 %r<16>, %id; .reg .b64 %rd<16>; .reg .f32 %f<16>; .reg .f64 %fd<16>;
    ${pointers.join('\n')}
    mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %id, %r0, %r1, %r2;
    ${statements}
    ret;
  }`;
}
