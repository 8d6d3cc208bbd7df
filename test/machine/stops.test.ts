import assert from 'node:assert/strict';
import type { Frame, Watch } from '../../emulator/index';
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

describe('a watch on what belongs to a call', () => {
  const ptx = `.func poke(.reg .b64 %at) { st.u32 [%at], 77; // through a pointer
    }
    ${entry(
      ['out'],
      `.local .align 4 .b8 own[8];
      mov.u32 %r3, 5; // start
      st.local.u32 [own], 1; st.local.u32 [own+4], %id; // direct
      setp.ne.u32 %p1, %id, 33; @%p1 add.u32 %r3, %r3, 1;
      shfl.sync.idx.b32 %r3, %id, 2, 31, -1; // shuffle
      cvta.local.u64 %rd1, own; add.u64 %rd1, %rd1, 4; call poke, (%rd1);`,
    )}`;

  function hitsOf(watch: (frame: Frame) => Partial<Watch>) {
    const { device, expect, next, pcAt } = rig(ptx, { grid: 2, block: 64 });
    device.traps.set(pcAt('start'), (warp, lanes) => (warp.index === 1 ? lanes : 0));
    const [frame] = expect('trap').warp.frames(1);
    device.traps.delete(pcAt('start'));
    device.watches.add({ address: 0, size: 4, read: false, write: true, frame, ...watch(frame) });
    const hits = [];
    for (let outcome; (outcome = next()).kind === 'watch';) hits.push(...outcome.hits.map((hit) => word(hit.after)));
    return hits;
  }

  it('sees direct writes to a local and those through a pointer, in one thread or in all', () => {
    assert.deepEqual(
      hitsOf((frame) => ({ address: frame.addressOf('own')! + 4 })),
      [33, 77],
    );
    assert.equal(hitsOf((frame) => ({ address: frame.addressOf('own')! + 4, allThreads: true })).length, 2 * 96);
  });

  it('sees writes to a register, but none whose guard is false', () => {
    assert.deepEqual(
      hitsOf((frame) => ({ register: frame.function.ptx.body.registers.find(({ name }) => name === '%r3') })),
      [5, 34],
    );
  });
});

describe('a tracer', () => {
  it('sees each instruction and access once', () => {
    const { device, finish, address } = rig(
      `.entry test(.param .u64 p) { .reg .b64 %a; ld.param.u64 %a, [p]; bar.sync 0; st.u32 [%a+8], 1; ret; }`,
      { block: 2 },
    );
    const seen: unknown[] = [];
    device.trace({
      instruction: (_, pc, lanes) => seen.push(`${device.locate(pc).instruction.opcode} ${lanes}`),
      access: (_, __, accesses) =>
        seen.push(accesses.map((access) => (access.write ? access.address - address : access.size))),
    });
    finish();
    assert.deepEqual(seen, ['ld.param.u64 3', [8, 8], 'bar.sync 3', 'st.u32 3', [8, 8], 'ret 3']);
  });
});

describe('a jump', () => {
  it('moves only the lanes that are named', () => {
    const text = `mov.u32 %r15, 1;\nadd.u32 %r15, %r15, 10; // from\nadd.u32 %r15, %r15, 100; // to\n${STORE}`;
    const { device, expect, finish, pcAt } = rig(entry(['out'], text), { words: 3, block: 3 });
    device.traps.set(pcAt('from'), (_, lanes) => lanes);
    const { warp } = expect('trap');
    device.traps.delete(pcAt('from'));
    assert.ok(warp.jump(0b010, pcAt('to')));
    assert.deepEqual(finish(), [111, 101, 111]);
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
