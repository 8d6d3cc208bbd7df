import assert from 'node:assert/strict';
import { Device, LIMITS, type Allocation } from '../../emulator/index';
import { entry } from '../support/kernel';
import { Random } from '../support/random';
import { each, rig, STORE } from './rig';

describe('global memory', () => {
  it('keeps live allocations apart through random allocation and release, and never reuses an address soon', () => {
    const { memory } = new Device({ inspectable: false, print() {} });
    const random = new Random('allocations');
    const live: [Allocation, number][] = [];
    const addresses = new Set<number>();
    for (let turn = 0; turn < 5000; turn++) {
      if (random.below(5) < 3 || live.length === 0) {
        const allocation = memory.allocate(1 + random.below(2 ** random.below(16)), {})!;
        memory.bytes(allocation.address, allocation.size)!.fill(turn);
        live.push([allocation, turn & 255]);
        assert.ok(!addresses.has(allocation.address) && allocation.address % 256 === 0);
        addresses.add(allocation.address);
      } else {
        const [[allocation, fill]] = live.splice(random.below(live.length), 1);
        assert.ok(memory.bytes(allocation.address, allocation.size)!.every((byte) => byte === fill));
        memory.free(allocation);
        assert.equal(memory.find(allocation.address), undefined);
      }
    }
  });

  it('holds 3 GiB and no more', () => {
    const { memory } = new Device({ inspectable: false, print() {} });
    const all = memory.allocate(LIMITS.globalBytes, {})!;
    assert.equal(memory.allocate(1, {}), undefined);
    memory.free(all);
    assert.ok(memory.allocate(1, {}));
  });

  it('reaches the far end of a large allocation', () => {
    const words = 2 ** 29 + 2 ** 27;
    const text = `add.u64 %out, %out, ${4 * (words - 32)}; mov.u32 %r15, %id; ${STORE}`;
    const { expect, device, address } = rig(entry(['out'], text), { words });
    expect('finished');
    assert.deepEqual(
      [...new Int32Array(device.memory.bytes(address + 4 * (words - 32), 128)!.slice().buffer)],
      each(32, (lane) => lane),
    );
  });

  it('serves one access whose lanes are in three state spaces', () => {
    const text = `.shared .align 8 .b8 common[256]; .local .align 8 .b8 own[16]; .global .align 8 .b8 other[256];
      rem.u32 %r3, %id, 3; setp.eq.u32 %p1, %r3, 1; setp.eq.u32 %p2, %r3, 2;
      mov.u64 %rd1, other; @%p1 cvta.shared.u64 %rd1, common; mad.wide.u32 %rd1, %id, 8, %rd1; @%p2 cvta.local.u64 %rd1, own;
      st.v2.u32 [%rd1], {%id, 100}; ld.v2.u32 {%r4, %r5}, [%rd1]; add.u32 %r15, %r4, %r5; ${STORE}`;
    assert.deepEqual(
      rig(entry(['out'], text), { words: 32 }).finish(),
      each(32, (lane) => lane + 100),
    );
  });
});

describe('a faulty access', () => {
  const CASES = [
    [
      'ld.global.u32 %r3, [%out+256];',
      /invalid read of 4 bytes of global .* just past the end of the allocation of 256 bytes/,
    ],
    ['st.u32 [%out+-8], 1;', /invalid write .* 8 bytes before the start/],
    ['ld.u32 %r3, [%out+4000000000];', /3,999,999,744 bytes past the end/],
    ['ld.u32 %r3, [16];', /the pointer is null/],
    ['ld.u32 %r3, [0x7ffd12345678];', /a host pointer/],
    [
      '.shared .u32 a[4], b[4]; st.shared.u32 [a+16], 1; st.shared.u32 [b], 1;',
      /shared memory .* just past the end of a \(16 bytes\)/,
    ],
    ['.const .u32 fixed; cvta.const.u64 %rd1, fixed; st.u32 [%rd1], 1;', /fixed \(4 bytes\) cannot be written/],
    ['.shared .u32 a; cvta.shared.u64 %rd1, a; ld.global.u32 %r3, [%rd1];', /is for global memory, but this is shared/],
    ['ld.param.u32 %r3, [p_out+8];', /just past the end of the kernel's 8 bytes of parameters/],
    ['ld.global.v2.u32 {%r3, %r4}, [%out+4];', /misaligned read of 8 bytes .* a multiple of 8/],
  ] as const;
  for (const [text, message] of CASES) {
    it(`is explained, and counted in every thread: ${text}`, () => {
      for (const inspectable of [false, true]) {
        const { expect, finish } = rig(entry(['out'], text), { grid: 3, block: 50, inspectable });
        const { fault } = expect('fault');
        assert.match(fault.message, message);
        assert.deepEqual(
          finish(),
          each(64, () => 0),
        );
        assert.equal(fault.count, 150);
      }
    });
  }

  it('does not keep a launch alive when it makes a loop endless', () => {
    const { expect } = rig(
      entry(['out'], 'more: ld.u32 %r3, [%out]; add.u64 %out, %out, 4; setp.eq.u32 %p1, %r3, 0; @%p1 bra more;'),
      { block: 1 },
    );
    expect('fault');
    expect('finished');
  });
});
