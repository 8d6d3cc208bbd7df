import assert from 'node:assert/strict';
import { each, rig } from './rig';

const kernel = (body: string, before = '') => `${before}
.entry test(.param .u64 out) {
  .reg .pred %p; .reg .b32 %r<4>, %warp, %block, %id; .reg .b64 %out, %at;
  ld.param.u64 %out, [out];
  mov.u32 %r0, %tid.x; mov.u32 %block, %ctaid.x; shr.u32 %warp, %r0, 5;
  mad.lo.u32 %id, %block, %ntid.x, %r0;
  mad.wide.u32 %at, %id, 4, %out;
  ${body}
}`;

describe('many warps and blocks', () => {
  // Warp w takes a ticket in each of w + 1 rounds, with a barrier between rounds, and keeps the last.
  const TICKETS = kernel(`
  again:
    atom.global.add.u32 %r1, [%out], 1;
    bar.sync 0;
    setp.ne.u32 %p, %warp, 0; sub.u32 %warp, %warp, 1;
    @%p bra again;
    st.global.u32 [%at+4], %r1;`);
  const shape = { grid: 40, block: 80, words: 3201 };

  it('take their turns in ascending order, whatever the fuel, and count the same time when stepped', () => {
    const lastTickets = (thread: number) => (thread < 32 ? thread : thread < 64 ? 48 + thread : 64 + thread);
    const expected = [144 * 40, ...each(3200, (id) => 144 * Math.floor(id / 80) + lastTickets(id % 80))];
    const stepped = rig(TICKETS, shape);
    stepped.device.trace({ instruction() {} });
    assert.deepEqual(stepped.finish(), expected);
    for (const fuel of [1, 90, 700.3, 1e6]) {
      const { next, buffer, device } = rig(TICKETS, { ...shape, inspectable: false });
      assert.equal(next(undefined, fuel).kind, 'finished');
      assert.deepEqual(buffer(), expected);
      assert.equal(device.clock, stepped.device.clock);
    }
  });

  it('show each warp where it is at a stop deep in the grid', () => {
    const { device, expect, launch, pcAt } = rig(TICKETS.replace('st.global.u32 [%at+4], %r1;', '$& // last'), shape);
    device.traps.set(pcAt('last'), (warp, lanes) => (warp.block.linearIndex === 30 && warp.index === 1 ? lanes : 0));
    const { warp } = expect('trap');
    assert.equal(launch.finishedBlocks, 30);
    assert.deepEqual(
      warp.block.warps.map(({ live }) => live),
      [0, -1, 0xffff],
    );
  });

  it('name both blocks of a race, however many ran between', () => {
    const racy = kernel(`
      setp.ne.u32 %p, %id, 449; setp.ne.and.u32 %p, %id, 90000, %p;
      bar.sync 0;
      @!%p st.global.u32 [%out], %id;`);
    const { violation } = rig(racy, { grid: 1500, block: 64, inspectable: false }).expect('violation');
    assert.deepEqual([violation.block[0], violation.thread[0]], [1406, 16]);
    assert.deepEqual([violation.related[0].block![0], violation.related[0].thread![0]], [7, 1]);
  });

  it('tell one barrier apart by the calls that led to it', () => {
    const twoCalls = kernel(
      `setp.eq.u32 %p, %warp, 1; setp.eq.and.u32 %p, %block, 20, %p;
      @%p bra other;
      call wait; ret;
    other:
      call wait;`,
      '.func wait() { bar.sync 0; ret; }',
    );
    const { violation } = rig(twoCalls, { grid: 30, block: 96, inspectable: false }).expect('violation');
    assert.deepEqual([violation.kind, violation.block[0], violation.thread[0]], ['barrier-divergence', 20, 32]);
  });

  it('keep the registers of lanes that wait in one function while their neighbours run another', () => {
    const functions = `
      .func (.reg .b32 %back) waits(.reg .b32 %x) {
        .reg .b32 %k<8>;
        ${each(8, (i) => i)
          .map((i) => `add.u32 %k${i}, %x, ${i};`)
          .join(' ')}
        bar.warp.sync -1;
        mov.u32 %back, 0;
        ${each(8, (i) => i)
          .map((i) => `add.u32 %back, %back, %k${i};`)
          .join(' ')}
        ret;
      }
      .func (.reg .b32 %back) loads(.reg .b64 %from) {
        .reg .b32 %a, %b;
        mov.u32 %a, %tid.x; mul.lo.u32 %a, %a, 1000;
        ld.global.u32 %b, [%from];
        add.u32 %back, %a, %b;
        bar.warp.sync -1;
        ret;
      }`;
    const parted = kernel(
      `and.b32 %r1, %id, 1; setp.eq.u32 %p, %r1, 1;
      @%p bra odd;
      call (%r2), waits, (%id); bra done;
    odd:
      call (%r2), loads, (%at);
    done:
      st.global.u32 [%at], %r2;`,
      functions,
    );
    assert.deepEqual(
      rig(parted, { words: 32, inspectable: false }).finish(),
      each(32, (id) => (id % 2 ? 1000 * id : 8 * id + 28)),
    );
  });
});
