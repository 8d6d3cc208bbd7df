import assert from 'node:assert/strict';
import { entry, runKernel, tryKernel } from '../support/kernel';
import { Random } from '../support/random';

const THREADS = 40;

/** Each thread copies into its own 16 bytes, which were all ones, with `%r3` from `sizes` and `%p1` set if that is 0. */
function copier(statement: string): string {
  return entry(
    ['out', 'in', 'sizes'],
    `.shared .align 16 .b8 tile[${16 * THREADS}];
    mov.u32 %r4, tile; mad.lo.u32 %r4, %id, 16, %r4; st.shared.v2.b64 [%r4], {-1, -1};
    mad.wide.u32 %rd0, %id, 4, %sizes; ld.global.u32 %r3, [%rd0]; setp.eq.u32 %p1, %r3, 0;
    mad.wide.u32 %rd1, %id, 16, %in; createpolicy.fractional.L2::evict_last.b64 %rd5, 1.0;
    ${statement} cp.async.commit_group; cp.async.wait_group 0; cp.async.wait_all;
    ld.shared.v2.b64 {%rd2, %rd3}, [%r4]; mad.wide.u32 %rd0, %id, 16, %out; st.global.v2.b64 [%rd0], {%rd2, %rd3};`,
  );
}

/** The source ends with the last byte that is asked for. */
function checkCopy(statement: string, bytes: number, sizeOf: (thread: number) => number): void {
  const random = new Random(statement);
  const sizes = new Uint32Array(THREADS).map((_, thread) => sizeOf(thread));
  const source = new Uint8Array(16 * (THREADS - 1) + sizes[THREADS - 1]).map(() => 1 + random.below(254));
  const expected = new Uint8Array(16 * THREADS).map((_, i) =>
    i % 16 < sizes[i >> 4] ? source[i] : i % 16 < bytes ? 0 : 255,
  );
  const [out] = runKernel({
    ptx: copier(statement),
    buffers: [new Uint8Array(16 * THREADS), source, sizes],
    block: THREADS,
  });
  assert.deepEqual(new Uint8Array(out), expected, statement);
}

describe('cp.async', () => {
  it('copies what the source size allows, and fills the rest with zeros', () => {
    for (const bytes of [4, 8, 16]) {
      const copy = `cp.async.ca.shared.global [%r4], [%rd1], ${bytes}`;
      checkCopy(`${copy};`, bytes, () => bytes);
      checkCopy(`${copy}, 3;`, bytes, () => 3);
      checkCopy(`${copy}, %r3;`, bytes, (thread) => (thread + 2) % (bytes + 1));
      checkCopy(`@%p1 mov.u64 %rd1, 0; ${copy}, %p1;`, bytes, (thread) => (thread % 3 ? bytes : 0));
    }
  });

  it('takes cache hints', () => {
    const copy = 'cp.async.cg.shared::cta.global.L2::cache_hint.L2::128B [%r4], [%rd1], 16';
    checkCopy(`${copy}, %rd5;`, 16, () => 16);
    checkCopy(`${copy}, %r3, %rd5;`, 16, (thread) => thread % 17);
  });

  it('finds a source that is too short', () => {
    const buffers = [new Uint8Array(16), new Uint8Array(6), Uint32Array.of(7)];
    const { outcome } = tryKernel({
      ptx: copier('cp.async.ca.shared.global [%r4], [%rd1], 8, %r3;'),
      buffers,
      block: 1,
    });
    assert.match(outcome.kind === 'fault' ? outcome.fault.message : '', /invalid read .* just past the end/);
  });
});

describe('mbarrier', () => {
  /** Gives `%r7` of each thread. */
  function run(count: number, block: number, statements: string): number[] {
    const ptx = entry(
      ['out'],
      `.shared .align 8 .b64 gate; .shared .align 4 .b32 cells[256];
      setp.eq.u32 %p0, %id, 0; @%p0 mbarrier.init.shared.b64 [gate], ${count}; bar.sync 0; mov.u32 %r7, 0;
      ${statements}
      bar.sync 0; setp.eq.u32 %p0, %id, 0; @%p0 mbarrier.inval.shared.b64 [gate];
      mad.wide.u32 %rd0, %id, 4, %out; st.global.u32 [%rd0], %r7;`,
    );
    return [...new Uint32Array(runKernel({ ptx, buffers: [new Uint32Array(block)], block })[0])];
  }

  it('holds each phase until all have arrived, by token or by parity', () => {
    const [block, rounds] = [70, 5];
    const waits = [
      'mbarrier.test_wait.b64 %p1, [%rd2], %rd1',
      'and.b32 %r8, %r3, 1; mbarrier.test_wait.parity.shared.b64 %p1, [gate], %r8',
    ];
    for (const wait of waits) {
      // In each round a thread writes to its half of the cells, and then reads what its mirror image wrote.
      const sums = run(
        block,
        block,
        `mov.u32 %r3, 0; cvta.shared.u64 %rd2, gate;
        ROUND: and.b32 %r4, %r3, 1; mov.u32 %r5, cells; mad.lo.u32 %r4, %r4, 512, %r5;
        mad.lo.u32 %r5, %id, 4, %r4; mad.lo.u32 %r6, %r3, 100, %id; st.shared.u32 [%r5], %r6;
        mbarrier.arrive.release.cta.shared::cta.b64 %rd1, [gate];
        WAIT: ${wait}; @!%p1 bra WAIT;
        sub.u32 %r5, ${block - 1}, %id; mad.lo.u32 %r5, %r5, 4, %r4; ld.shared.u32 %r6, [%r5]; add.u32 %r7, %r7, %r6;
        add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, ${rounds}; @%p1 bra ROUND;`,
      );
      assert.deepEqual(
        sums,
        sums.map((_, id) => rounds * (block - 1 - id) + 50 * rounds * (rounds - 1)),
      );
    }
  });

  it('counts arrivals, drops and asynchronous arrivals', () => {
    const done = (parity: number) =>
      `mbarrier.test_wait.parity.shared.b64 %p1, [gate], ${parity}; selp.u32 %r7, 1, 0, %p1;`;
    const pending = 'mbarrier.arrive.noComplete.shared.b64 %rd1, [gate], 1; mbarrier.pending_count.b64 %r7, %rd1;';
    const cases: [number, string, number][] = [
      [9, `mbarrier.arrive.noComplete.shared.b64 _, [gate], 4; ${pending}`, 5],
      [
        4,
        `mbarrier.arrive_drop.noComplete.shared.b64 _, [gate], 2; ${'mbarrier.arrive.shared.b64 _, [gate];'.repeat(2)} ${pending}`,
        2,
      ],
      [
        3,
        `${'mbarrier.arrive.shared.b64 _, [gate];'.repeat(2)} mbarrier.arrive_drop.shared.b64 _, [gate]; ${pending}`,
        2,
      ],
      [1, done(1), 1],
      [1, `cp.async.mbarrier.arrive.shared.b64 [gate]; ${done(0)}`, 0],
      [1, `cp.async.mbarrier.arrive.noinc.shared.b64 [gate]; ${done(0)}`, 1],
    ];
    for (const [count, statements, expected] of cases)
      assert.deepEqual(run(count, 1, statements), [expected], statements);
  });

  it('lets other warps run as soon as a wait fails', () => {
    const [tries] = run(
      1,
      64,
      `setp.eq.u32 %p1, %id, 63; @%p1 mbarrier.arrive.shared.b64 _, [gate];
      WAIT: add.u32 %r7, %r7, 1; mbarrier.test_wait.parity.shared.b64 %p1, [gate], 0; @!%p1 bra WAIT;`,
    );
    assert.ok(tries > 1 && tries < 10, `${tries} tries`);
  });
});
