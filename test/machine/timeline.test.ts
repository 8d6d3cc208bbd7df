import assert from 'node:assert/strict';
import { lowestLane } from '../../emulator/index';
import { entry } from '../support/kernel';
import { Random } from '../support/random';
import { evaluate, randomProgram, toPtx } from './random-flow';
import { each, rig, STORE } from './rig';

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

  it('is the same whether a shuffle needs the scheduler or not', () => {
    // Only the scheduler shuffles for a warp that holds an unwritten value, and only the checks know of one.
    const text = `.shared .b32 junk; ld.shared.u32 %r5, [junk]; and.b32 %r6, %id, 1; setp.eq.u32 %p1, %r6, 0;
      @%p1 bra even; shfl.sync.bfly.b32 %r15, %id, 2, 31, 0xaaaaaaaa; bra join;
      even: shfl.sync.bfly.b32 %r15, %id, 4, 31, 0x55555555;
      join: shfl.sync.bfly.b32 %r15, %r15, 8, 31, -1;
      mov.u32 %r7, %clock; mad.lo.u32 %r15, %r7, 64, %r15; ${STORE}`;
    const [quick, scheduled] = [false, true].map((checks) => rig(entry(['out'], text), { block: 64, checks }).finish());
    assert.deepEqual(
      quick.map((word) => word % 64),
      quick.map((_, thread) => thread ^ 8 ^ (thread % 2 ? 2 : 4)),
    );
    assert.deepEqual(scheduled, quick);
  });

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
