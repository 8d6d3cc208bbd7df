import assert from 'node:assert/strict';
import { entry } from '../support/kernel';
import { each, rig, STORE } from './rig';

const word = (bytes: Uint8Array) => new Int32Array(bytes.buffer)[0];

describe('a trap', () => {
  const ptx = entry(['out'], `mul.lo.u32 %r3, %id, 3;\nadd.u32 %r15, %r3, 1; // here\n${STORE}`);

  it('stops before its instruction with exact registers, which can be changed', () => {
    const { device, expect, finish, pcAt } = rig(ptx, { words: 32 });
    device.traps.set(pcAt('here'), (_, lanes) => lanes);
    const { warp, pc } = expect('trap');
    const [frame] = warp.frames(5);
    const named = (wanted: string) => frame.function.ptx.body.registers.find(({ name }) => name === wanted)!;
    assert.equal(frame.register(named('%r3')), 15n);
    assert.deepEqual(
      [frame.function.mayBeSet(named('%r3'), pc), frame.function.mayBeSet(named('%r15'), pc)],
      [true, false],
    );
    frame.setRegister(named('%r3'), 999n);
    assert.deepEqual(
      finish(),
      each(32, (lane) => (lane === 5 ? 1000 : 3 * lane + 1)),
    );
  });

  it('is asked once for each arrival, and no more when it has been deleted', () => {
    const { device, expect, pcAt } = rig(ptx, { words: 256, grid: 4, block: 64 });
    const asked: string[] = [];
    device.traps.set(pcAt('here'), (warp) =>
      Number(asked.push(`${warp.special(0, '%ctaid.x')}.${warp.index}`) % 2 === 0),
    );
    expect('trap');
    expect('trap');
    device.traps.delete(pcAt('here'));
    expect('finished');
    assert.deepEqual(asked, ['0.0', '0.1', '1.0', '1.1']);
  });
});

describe('a watch', () => {
  it('stops just after an access that overlaps it, in every block for shared memory', () => {
    const text = `.shared .align 8 .u32 tile[64]; mov.u32 %r3, tile; mad.lo.u32 %r3, %r2, 8, %r3;
      st.shared.v2.u32 [%r3], {%id, 7}; // store
      ld.shared.u32 %r15, [%r3+4]; ${STORE}`;
    const { device, module, expect, buffer, pcAt } = rig(entry(['out'], text), { grid: 2 });
    const address = module.variables.get('tile')!.address + 8 * 9;
    device.watches.add({ address: address + 4, size: 1, read: false, write: true });
    for (const block of [0, 1]) {
      const { hits, pc, warp } = expect('watch');
      assert.deepEqual([pc, warp.block.index[0], buffer()[32 * block]], [pcAt('store'), block, 0]);
      assert.deepEqual(
        hits.map((hit) => [hit.lane, hit.address, word(hit.after)]),
        [[9, address, 32 * block + 9]],
      );
    }
    expect('finished');
  });

  it('sees an atomic as a read and a write', () => {
    const { device, address, expect } = rig(entry(['out'], 'red.global.add.u32 [%out], 2;'), { block: 1, grid: 2 });
    device.watches.add({ address, size: 4, read: true, write: false });
    expect('watch');
    const [{ read, write, before, after }] = expect('watch').hits;
    assert.deepEqual([read, write, word(before), word(after)], [true, true, 2, 4]);
  });
});

describe('a step', () => {
  it('passes over a call and a barrier, with the other warps running as they must', () => {
    const text = `\nmov.u32 %r15, 1; // start\ncall wait;\n${STORE} // after`;
    const { device, expect, pcAt } = rig(`.func wait() { bar.sync 0; } ${entry(['out'], text)}`, { block: 64 });
    device.traps.set(pcAt('start'), (warp, lanes) => (warp.index === 0 ? lanes : 0));
    const { warp } = expect('trap');
    const seen: number[] = [];
    expect('step', { warp, lane: 3, depth: 1, arrived: (pc) => seen.push(pc) === 2 });
    assert.equal(seen[1], pcAt('after'));
    assert.deepEqual(
      warp.block.warps[1].frames(0).map((frame) => frame.function.name),
      ['wait', 'test'],
    );
  });
});
