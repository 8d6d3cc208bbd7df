import assert from 'node:assert/strict';
import { entry } from '../support/kernel';
import { each, rig, STORE } from './rig';

const ODD = 'and.b32 %r3, %id, 1; setp.ne.u32 %p1, %r3, 0;';
const masks = (ptx: string) => rig(ptx, { words: 32 }).finish();

describe('lanes that part', () => {
  it('meet again at a join that the text puts first', () => {
    const text = `${ODD} bra start;
      join: activemask.b32 %r15; ${STORE} ret;
      start: @%p1 bra other; bra join;
      other: bra join;`;
    assert.deepEqual(
      masks(entry(['out'], text)),
      each(32, () => -1),
    );
  });

  it('meet after a loop that they leave at different times', () => {
    const text = `mov.u32 %r4, 0; bra loop;
      done: activemask.b32 %r15; ${STORE} ret;
      loop: setp.eq.u32 %p1, %r4, %id; @%p1 bra done; add.u32 %r4, %r4, 1; bra loop;`;
    assert.deepEqual(
      masks(entry(['out'], text)),
      each(32, () => -1),
    );
  });

  it('meet for each round of a loop that some start again early', () => {
    const text = `${ODD} mov.u32 %r4, 0; mov.u32 %r15, -1;
      loop: activemask.b32 %r5; and.b32 %r15, %r15, %r5; add.u32 %r4, %r4, 1;
      setp.eq.u32 %p2, %r4, 5; @%p2 bra done; @%p1 bra loop; add.u32 %r6, %r4, 1; bra loop;
      done: ${STORE}`;
    assert.deepEqual(
      masks(entry(['out'], text)),
      each(32, () => -1),
    );
  });

  it('meet after calls of functions that lie before and after the caller', () => {
    const text = `${ODD} @%p1 call before; @!%p1 call after; activemask.b32 %r15; ${STORE}`;
    const ptx = `.func after(); .func before() { ret; } ${entry(['out'], text)} .func after() { ret; }`;
    assert.deepEqual(
      masks(ptx),
      each(32, () => -1),
    );
  });

  it('complete a shuffle that they reach by two paths, and then meet', () => {
    const swap = '.func (.reg .b32 %o) swap(.reg .b32 %i) { shfl.sync.bfly.b32 %o, %i, 1, 31, -1; }';
    const text = `${ODD} @%p1 bra odd; call (%r4), swap, (%id); bra join;
      odd: add.u32 %r5, %id, 100; call (%r4), swap, (%r5);
      join: activemask.b32 %r5; and.b32 %r15, %r4, %r5; ${STORE}`;
    assert.deepEqual(
      masks(swap + entry(['out'], text)),
      each(32, (lane) => (lane % 2 ? lane - 1 : lane + 101)),
    );
  });

  it('keep the order of instructions across the regions of a long function', () => {
    const rounds = 'mad.lo.u32 %r15, %r15, 3, %r4;\n'.repeat(700);
    const text = `mov.u32 %r15, %id; and.b32 %r4, %id, 3; loop: ${rounds} setp.ne.u32 %p1, %r4, 0; sub.u32 %r4, %r4, 1; @%p1 bra loop; ${STORE}`;
    const expected = each(32, (value) => {
      for (let left = value & 3; left >= 0; left--)
        for (let i = 0; i < 700; i++) value = (Math.imul(value, 3) + left) | 0;
      return value;
    });
    for (const inspectable of [false, true])
      assert.deepEqual(rig(entry(['out'], text), { words: 32, inspectable }).finish(), expected);
  });
});

describe('a long chain of arithmetic', () => {
  it('compiles, although each instruction is many operations deep', () => {
    const text = `cvt.rn.f16.u32 %h1, %id; mov.b16 %h2, 0x3c00; ${'fma.rn.f16 %h1, %h1, %h2, %h2;\n'.repeat(500)} cvt.rzi.u32.f16 %r15, %h1; ${STORE}`;
    assert.deepEqual(
      rig(entry(['out'], text), { words: 32, inspectable: false }).finish(),
      each(32, (lane) => lane + 500),
    );
  });
});

describe('forward progress', () => {
  it('passes a spin lock among the lanes, warps and blocks that want it', () => {
    const text = `spin: atom.global.cas.b32 %r3, [%out], 0, 1; setp.ne.u32 %p1, %r3, 0; @%p1 bra spin;
      membar.gl; ld.global.u32 %r4, [%out+4]; add.u32 %r4, %r4, 1; st.global.u32 [%out+4], %r4;
      membar.gl; atom.global.exch.b32 %r3, [%out], 0;`;
    assert.deepEqual(rig(entry(['out'], text), { words: 2, grid: 5, block: 96 }).finish(), [0, 480]);
  });

  it('lets a block wait for one that has not started', () => {
    const text = `sub.u32 %r3, 7, %id;
      wait: ld.acquire.gpu.global.u32 %r4, [%out]; setp.ne.u32 %p1, %r4, %r3; @%p1 bra wait;
      add.u32 %r4, %r4, 1; st.release.gpu.global.u32 [%out], %r4;`;
    assert.deepEqual(rig(entry(['out'], text), { words: 1, grid: 4, block: 2 }).finish(), [8]);
  });

  it('ends a wait that keeps changing memory', () => {
    const text = `setp.eq.u32 %p1, %id, 1; @%p1 bra signal;
      wait: red.global.add.u32 [%out+4], 1; ld.volatile.global.u32 %r4, [%out]; setp.eq.u32 %p2, %r4, 0; @%p2 bra wait; ret;
      signal: st.volatile.global.u32 [%out], 9;`;
    assert.equal(rig(entry(['out'], text), { words: 2, block: 2 }).finish()[0], 9);
  });

  it('keeps a warp together in a loop that reads volatile data without waiting', () => {
    const text = `mov.u32 %r4, 0; ${ODD} @%p1 bra join;
      loop: mad.wide.u32 %rd1, %r4, 4, %out; ld.volatile.global.u32 %r5, [%rd1]; add.u32 %r4, %r4, 1;
      setp.lt.u32 %p2, %r4, 32; @%p2 bra loop;
      join: activemask.b32 %r15; bar.warp.sync -1; ${STORE}`;
    assert.deepEqual(
      masks(entry(['out'], text)),
      each(32, () => -1),
    );
  });
});

describe('barriers', () => {
  const CELL = '.shared .u32 cells[96]; mov.u32 %r5, cells; mad.lo.u32 %r6, %id, 4, %r5;';

  it('do not wait for threads that have exited', () => {
    const text = `${CELL} setp.ge.u32 %p1, %id, 40; @%p1 bra out;
      st.shared.u32 [%r6], %id; bar.sync 0; mad.lo.u32 %r6, %id, -4, %r5; ld.shared.u32 %r15, [%r6+156]; ${STORE} out:`;
    assert.deepEqual(
      rig(entry(['out'], text), { words: 40, block: 96 }).finish(),
      each(40, (thread) => 39 - thread),
    );
  });

  it('count threads, so that a third warp need not come', () => {
    const text = `${CELL} shr.u32 %r3, %id, 5; setp.eq.u32 %p1, %r3, 1; setp.eq.u32 %p2, %r3, 0;
      @%p1 st.shared.u32 [%r6], %id; @%p1 bar.arrive 1, 64;
      @%p2 bar.sync 1, 64; @%p2 ld.shared.u32 %r15, [%r6+128]; bar.sync 0; @!%p2 ret; ${STORE}`;
    assert.deepEqual(
      rig(entry(['out'], text), { words: 32, block: 96 }).finish(),
      each(32, (lane) => 32 + lane),
    );
  });

  it('reduce a predicate over the block', () => {
    const text = `setp.lt.u32 %p1, %id, 45; bar.red.popc.u32 %r15, 0, %p1; bar.red.and.pred %p2, 0, %p1; bar.red.or.pred %p3, 0, !%p1;
      @%p2 add.u32 %r15, %r15, 100; @%p3 add.u32 %r15, %r15, 1000; ${STORE}`;
    assert.deepEqual(
      rig(entry(['out'], text), { words: 70, block: 70 }).finish(),
      each(70, () => 1045),
    );
  });

  it('report who waits where when nobody can go on', () => {
    const text = `setp.lt.u32 %p1, %id, 8; @%p1 bar.warp.sync -1; bar.sync 0;`;
    const { fault } = rig(entry(['out'], text), { block: 64 }).expect('fault');
    assert.equal(fault.kind, 'deadlock');
    assert.match(fault.message, /8 at bar\.warp\.sync, 56 at barrier 0/);
  });
});
