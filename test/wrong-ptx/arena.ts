import assert from 'node:assert/strict';
import { Device, LaunchError, parsePtx, PtxError, type Fault } from '../../emulator/index';
import { entry, HEADER } from '../support/kernel';

/** For a longer run: `SEEDS` multiplies the rounds, and `SEED` chooses others. */
export const SEED = process.env.SEED ?? '';
export const SEEDS = Number(process.env.SEEDS ?? 1);

const OUT_BYTES = 1024;
const GUARD_BYTE = 0xa5;
const SLICES = 20;

export interface Ending {
  /** The message of the refusal or the first fault. There is none if the kernel ended well or is still running. */
  problem?: string;
  fault?: Fault;
  finished: boolean;
  out: Uint8Array;
}

/** A device on which wrong kernels run one after another, with guarded memory on both sides of their buffer. */
class Arena {
  readonly device: Device;
  printed = 0;
  private readonly addresses: number[];

  constructor(options: { inspectable: boolean; checks: boolean }) {
    this.device = new Device({ ...options, print: (_, bytes) => (this.printed += bytes.length) });
    this.addresses = [0, 1, 2].map(() => this.device.memory.allocate(OUT_BYTES, { zeroed: true })!.address);
    for (const guard of this.guards) guard.fill(GUARD_BYTE);
  }

  /** Runs the entry `test`, whose parameter is the zeroed buffer `out`. Only an error meant for the user may be thrown. */
  run(ptx: string, threads = 32, blocks = 1): Ending {
    const { device } = this;
    const address = this.addresses[1];
    const out = () => device.memory.bytes(address, OUT_BYTES)!;
    out().fill(0);
    try {
      const module = device.load(parsePtx(HEADER + ptx, 'wrong.ptx'));
      const shape = { grid: [blocks, 1, 1], block: [threads, 1, 1], sharedBytes: 0 } as const;
      const parameters = new Uint8Array(BigUint64Array.of(BigInt(address)).buffer);
      const launch = device.launch(module.functions.get('test')!, shape, parameters);
      let outcome = launch.run(20_000);
      for (let slice = 0; slice < SLICES && !['finished', 'unsupported'].includes(outcome.kind);) {
        if (outcome.kind === 'fuel') slice++;
        outcome = launch.run(20_000);
      }
      launch.abort();
      module.unload();
      const problem = launch.failure?.message ?? (outcome.kind === 'unsupported' ? outcome.message : undefined);
      return { problem, fault: launch.failure, finished: outcome.kind === 'finished', out: out().slice() };
    } catch (error) {
      if (!(error instanceof PtxError || error instanceof LaunchError))
        assert.fail(`${(error as Error).stack}\n${ptx.slice(0, 4000)}`);
      return { problem: error.message, finished: false, out: out().slice() };
    }
  }

  /** The guards are untouched, and a right kernel that needs most of the machine still gives right results. */
  assertIntact(): void {
    for (const guard of this.guards) assert.ok(guard.every((byte) => byte === GUARD_BYTE));
    const { problem, out } = this.run(SANE, 64);
    assert.equal(problem, undefined);
    const expected = Array.from({ length: 64 }, (_, id) => 2 * ((63 - id) ^ 1) + (id % 32));
    assert.deepEqual([...new Int32Array(out.buffer, 0, 64)], expected);
  }

  private get guards(): Uint8Array[] {
    return [0, 2].map((i) => this.device.memory.bytes(this.addresses[i], OUT_BYTES)!);
  }
}

const SANE = `.func (.reg .b32 %y) twice(.reg .b32 %x) { add.u32 %y, %x, %x; }
  ${entry(
    ['out'],
    `.shared .align 4 .b8 tile[256]; shfl.sync.bfly.b32 %r3, %id, 1, 31, -1; call (%r4), twice, (%r3);
    mad.lo.u32 %r5, %id, 4, tile; st.shared.u32 [%r5], %r4; bar.sync 0; mad.lo.s32 %r5, %id, -4, tile; ld.shared.u32 %r6, [%r5+252];
    add.u32 %r6, %r6, %laneid; mad.wide.u32 %rd1, %id, 4, %out; st.global.u32 [%rd1], %r6;`,
  )}`;

/** One for each kind of generated code. Where objects lie depends on all that ran before, so no two files share them. */
export function newArenas(): Arena[] {
  return [false, true].flatMap((inspectable) => [false, true].map((checks) => new Arena({ inspectable, checks })));
}
