import assert from 'node:assert/strict';
import { Device, parsePtx, type Outcome, type Step } from '../../emulator/index';
import { HEADER } from '../support/kernel';

interface Options {
  words?: number;
  grid?: number;
  block?: number;
  inspectable?: boolean;
  checks?: boolean;
  seed?: number;
}

/** A launch of the entry `test` on a device of its own, with one zeroed buffer. */
export function rig(
  ptx: string,
  { words = 64, grid = 1, block = 32, inspectable = true, checks = true, seed }: Options = {},
) {
  const device = new Device({ inspectable, checks, seed, print() {} });
  const module = device.load(parsePtx(HEADER + ptx, 'test.ptx'));
  const { address } = device.memory.allocate(4 * words, { zeroed: true })!;
  const parameters = new Uint8Array(BigUint64Array.of(BigInt(address)).buffer);
  const shape = { grid: [grid, 1, 1], block: [block, 1, 1], sharedBytes: 0 } as const;
  const launch = device.launch(module.functions.get('test')!, shape, parameters);
  const buffer = () => [...new Int32Array(device.memory.bytes(address, 4 * words)!.slice().buffer)];

  /** The next outcome other than running out of fuel. */
  const next = (step?: Step, fuel = 1e6): Outcome => {
    for (;;) {
      assert.ok(device.clock < 1e8, 'the kernel does not end');
      const outcome = launch.run(fuel, step);
      if (outcome.kind !== 'fuel') return outcome;
    }
  };
  const expect = <Kind extends Outcome['kind']>(kind: Kind, step?: Step) => {
    const outcome = next(step);
    assert.equal(
      outcome.kind,
      kind,
      'fault' in outcome ? outcome.fault.message : 'violation' in outcome ? outcome.violation.message : undefined,
    );
    return outcome as Extract<Outcome, { kind: Kind }>;
  };
  const finish = () => (expect('finished'), buffer());

  /** The pc of the first instruction on the line that has this comment. */
  const pcAt = (marker: string): number => {
    const line = (HEADER + ptx).split('\n').findIndex((text) => text.includes(`// ${marker}`)) + 1;
    const pcs = [...module.functions.values()].map((defined) =>
      defined.pcOf(defined.ptx.body.instructions.findIndex((instruction) => instruction.line === line)),
    );
    return pcs.find((pc) => pc !== undefined)!;
  };
  return { device, module, launch, address, buffer, next, expect, finish, pcAt };
}

export const each = (count: number, value: (index: number) => number) =>
  Array.from({ length: count }, (_, i) => value(i));

/** Stores `%r15` in the thread's own word of the buffer `out`. */
export const STORE = 'mad.wide.u32 %rd15, %id, 4, %out; st.global.u32 [%rd15], %r15;';
