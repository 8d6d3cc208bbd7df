import assert from 'node:assert/strict';
import { each, rig, STORE } from '../machine/rig';
import { entry, runKernel, tryKernel } from '../support/kernel';

const HEAP = '.extern .func (.param .b64 p) malloc(.param .b64 size); .extern .func free(.param .b64 p);';
const malloc = (pointer: string, size: string | number) =>
  `{ .param .b64 n; .param .b64 p; st.param.b64 [n], ${size}; call (p), malloc, (n); ld.param.b64 ${pointer}, [p]; }`;
const free = (pointer: string) => `{ .param .b64 p; st.param.b64 [p], ${pointer}; call free, (p); }`;

describe('malloc and free in a kernel', () => {
  it('give each thread a block of its own', () => {
    const ptx = entry(
      ['out'],
      `${malloc('%rd1', 8)} st.u32 [%rd1+4], %id; bar.sync 0; ld.u32 %r15, [%rd1+4]; ${free('%rd1')} ${free('0')} ${STORE}`,
    );
    const { finish, device } = rig(HEAP + ptx, { block: 64 });
    assert.deepEqual(
      finish(),
      each(64, (id) => id),
    );
    assert.equal([...device.memory.allocations()].length, 1);
  });

  it('give null past the limit, until blocks are freed', () => {
    const attempt = `${malloc('%rd1', 1000)} setp.ne.u64 %p0, %rd1, 0; @%p0 add.u32 %r15, %r15, 1;`;
    const ptx = entry(
      ['out'],
      `mov.u32 %r15, 0; ${malloc('%rd2', -1)} ${attempt} bar.sync 0; ${free('%rd1')} bar.sync 0; ${attempt} ${STORE}`,
    );
    const { finish, device } = rig(HEAP + ptx, { words: 32 });
    device.mallocHeap.limit = 3500;
    assert.deepEqual(
      finish(),
      each(32, (id) => (id < 3 ? 2 : 0)),
    );
    device.mallocHeap.reset();
    assert.equal([...device.memory.allocations()].length, 1);
  });

  const MISTAKES: [string, RegExp][] = [
    ['st.u32 [%rd1+8], 0;', /just past the end of the block from malloc \(8 bytes\)/],
    [`${free('%rd1')} ld.u32 %r1, [%rd1];`, /has been freed/],
    [free('%rd1') + free('%rd1'), /invalid free .* already been freed/],
    [`add.u64 %rd1, %rd1, 4; ${free('%rd1')}`, /invalid free .* inside its block/],
    [free('%out'), /invalid free .* not from malloc/],
  ];
  it('find overruns, late accesses and bad frees', () => {
    for (const [mistake, message] of MISTAKES) {
      const { expect } = rig(HEAP + entry(['out'], malloc('%rd1', 8) + mistake), { block: 1 });
      assert.match(expect('fault').fault.message, message);
    }
  });
});

describe('alloca', () => {
  it('gives aligned blocks that calls leave alone and that stackrestore takes back', () => {
    // Neither the calls nor the rounds would all fit if their blocks stayed.
    const ptx = `.func scribble() { .reg .b64 %p; alloca.u64 %p, 3000; st.local.v2.u32 [%p], {-1, -1}; st.local.u32 [%p+2996], -1; ret; }
      ${entry(
        ['out'],
        `mad.wide.u32 %rd2, %id, 4, 4; alloca.u64 %rd1, %rd2; st.local.u32 [%rd1], %id; mov.u32 %r3, 0; mov.u32 %r15, 0;
        ROUND: stacksave.u32 %r4; alloca.u32 %r5, 1000, 64; st.local.u32 [%r5+996], %r3; call scribble;
        and.b32 %r6, %r5, 63; add.u32 %r15, %r15, %r6; ld.local.u32 %r6, [%r5+996]; add.u32 %r15, %r15, %r6;
        stackrestore.u32 %r4; add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, 10; @%p0 bra ROUND;
        ld.local.u32 %r6, [%rd1]; mad.lo.u32 %r15, %r6, 100, %r15; ${STORE}`,
      )}`;
    const [out] = runKernel({ ptx, buffers: [new Int32Array(80)], grid: 2, block: 40 });
    assert.deepEqual(
      [...new Int32Array(out)],
      each(80, (id) => 100 * id + 45),
    );
  });

  it('refuses more than it has room for', () => {
    for (const size of [4097, 2 ** 32]) {
      const { outcome } = tryKernel({
        ptx: entry([], `mul.wide.u32 %rd1, %id, 1; mul.lo.u64 %rd1, %rd1, ${size}; alloca.u64 %rd0, %rd1;`),
        buffers: [],
        block: 2,
      });
      assert.match(outcome.kind === 'unsupported' ? outcome.message : '', /room for 4096 bytes of alloca/);
    }
  });
});
