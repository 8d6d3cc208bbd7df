import assert from 'node:assert/strict';
import { lowestLane } from '../../emulator/index';
import { Random } from '../support/random';
import { evaluate, randomProgram, toPtx } from './random-flow';
import { each, rig } from './rig';

const SHAPE = { grid: 2, block: 40, words: 160 };

describe('random control flow', () => {
  for (let seed = 0; seed < 40; seed++) {
    it(`gives each thread its own result, on one timeline however it is watched (${seed})`, () => {
      const random = new Random(`flow ${seed}`);
      const program = randomProgram(random);
      const ptx = toPtx(program);
      const plain = rig(ptx, { ...SHAPE, inspectable: false });
      const expected = plain.finish();
      assert.deepEqual(
        expected.filter((_, i) => i % 2 === 0),
        each(80, (thread) => evaluate(program, thread)),
      );

      const { device, module, launch, address, next, buffer } = rig(ptx, SHAPE);
      for (const defined of module.functions.values()) {
        const pc = defined.pcOf(random.below(defined.ptx.body.instructions.length));
        if (pc !== undefined) device.traps.set(pc, (_, lanes) => (random.below(2) ? lanes : 0));
      }
      device.watches.add({ address: address + 8 * random.below(80), size: 8, read: false, write: true });
      for (let kind = ''; kind !== 'finished';) {
        const warp = random.below(2) ? launch.current : undefined;
        const step = warp && {
          warp,
          lane: lowestLane(warp.live),
          depth: 1 + random.below(4),
          arrived: () => !random.below(9),
        };
        ({ kind } = next(step, 1 + random.below(50)));
        assert.match(kind, /finished|trap|step|watch/);
      }
      assert.deepEqual(buffer(), expected);
      assert.equal(device.clock, plain.device.clock);
    });
  }

  it('runs in another order for each seed, and in the same order for the same seed', () => {
    const ptx = toPtx([[{ salt: 1, exit: { kind: 'ticket' } }]]);
    const tickets = (seed?: number) =>
      rig(ptx, { grid: 6, block: 128, words: 1536, seed })
        .finish()
        .filter((_, i) => i % 2);
    assert.deepEqual(
      tickets(),
      each(768, (thread) => thread),
    );
    assert.deepEqual(tickets(1), tickets(1));
    assert.notDeepEqual(tickets(1), tickets(2));
    assert.deepEqual(
      tickets(1).sort((a, b) => a - b),
      tickets(),
    );
  });
});
