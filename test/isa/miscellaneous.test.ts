import assert from 'node:assert/strict';
import { supportedInstructions } from '../../emulator/index';
import { entry, runKernel, tryKernel } from '../support/kernel';
import { itComputes } from './support/forms';

function stopOf(statement: string): string {
  const { outcome } = tryKernel({ ptx: entry(['out'], statement), buffers: [new Uint32Array(32)] });
  return outcome.kind === 'unsupported'
    ? outcome.message
    : outcome.kind === 'fault'
      ? outcome.fault.message
      : outcome.kind;
}

describe('miscellaneous instructions', () => {
  it('isspacep tells the five spaces apart', () => {
    const spaces = ['global', 'const', 'shared', 'local', 'param'];
    const tests = ['g', 'c', 's', 'l', 'p_out'].flatMap((name, i) => [
      `cvta.${spaces[i]}.u64 %rd1, ${name};`,
      ...spaces.map(
        (space, j) => `isspacep.${space} %p0, %rd1; selp.u32 %r3, 1, 0, %p0; st.global.u8 [%out+${5 * i + j}], %r3;`,
      ),
    ]);
    const ptx = `.global .b32 g; .const .b32 c; ${entry(['out'], `.shared .b32 s; .local .b32 l; ${tests.join('\n')}`)}`;
    const [out] = runKernel({ ptx, buffers: [new Uint8Array(25)], block: 1 });
    // The window of parameters lies inside the global one.
    assert.equal(new Uint8Array(out).join(''), ['10000', '01000', '00100', '00010', '10001'].join(''));
  });

  itComputes(
    'istypep reads the tag of a reference',
    ['texref', 'samplerref', 'surfref'].map((type, i) => ({
      code: `mov.b64 %rd3, $a; istypep.${type} $0, %rd3;`,
      inputs: ['b64'],
      outputs: ['pred'],
      reference: (a) => (a >> BigInt(61 + i)) & 1n,
    })),
  );

  it('128-bit registers are loaded, split, joined and stored', () => {
    const ptx = entry(
      ['io'],
      `.reg .b128 %q<3>; ld.relaxed.gpu.global.b128 %q0, [%io]; mov.b128 {%rd1, %rd2}, %q0;
      mov.b128 %q1, {%rd2, %rd1}; mov.b128 %q2, %q1; st.global.b128 [%io], %q2;
      mov.b128 %q0, -2; st.global.b128 [%io+16], %q0;`,
    );
    assert.deepEqual(
      [...new Int32Array(runKernel({ ptx, buffers: [Int32Array.of(1, 2, 3, 4, 5, 6, 7, 8)], block: 1 })[0])],
      [3, 4, 1, 2, -2, -1, 0, 0],
    );
  });

  it('special registers can be read as vectors, and unset ones are zero', () => {
    const ptx = entry(
      ['out'],
      `mov.v4.u32 {%r3, %r4, %r5, %r6}, %ntid; st.global.v4.u32 [%out], {%r3, %r4, %r5, %r6};
      mov.u32 %r3, %envreg7; mov.u32 %r4, %pm3; mov.u64 %rd1, %current_graph_exec; st.global.v2.u32 [%out+16], {%r3, %r4}; st.global.u64 [%out+24], %rd1;`,
    );
    const [out] = runKernel({ ptx, buffers: [new Int32Array(8).fill(9)], block: [2, 3, 4] });
    assert.deepEqual([...new Int32Array(out)], [2, 3, 4, 0, 0, 0, 0, 0]);
  });

  it('hints and events are accepted', () => {
    const hints = `createpolicy.range.global.L2::evict_last.L2::evict_first.b64 %rd1, [%out], 64, 128; createpolicy.cvt.L2.b64 %rd2, %rd1;
      applypriority.global.L2::evict_normal [%out], 128; discard.global.L2 [%out], 128; pmevent 1; pmevent.mask 3;
      fence.proxy.alias; membar.proxy.alias; fence.sc.sys; fence.gpu; membar.gl;`;
    assert.equal(stopOf(hints), 'finished');
  });

  it('brkpt ends the kernel, and says so', () => {
    assert.match(stopOf('brkpt;'), /ran a brkpt instruction/);
  });

  it('those of later GPUs are refused by name', () => {
    const statements = [
      'wgmma.fence.sync.aligned;',
      'elect.sync %r1|%p1, -1;',
      'stmatrix.sync.aligned.m8n8.x1.b16 [%out], {%r1};',
      'cp.async.bulk.commit_group;',
      'mbarrier.try_wait.b64 %p1, [%out], %rd1;',
      'mbarrier.arrive.expect_tx.b64 %rd1, [%out], 16;',
      'barrier.cluster.arrive;',
      'fence.proxy.async;',
      'ld.shared::cluster.u32 %r1, [%r2];',
    ];
    for (const statement of statements)
      assert.ok(stopOf(statement).startsWith(`'${/[^ ;]+/.exec(statement)}' needs compute capability 9.0`), statement);
    assert.match(
      stopOf('mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%fd0}, {%fd0}, {%fd0}, {%fd0};'),
      /anything but \.m8n8k4/,
    );
  });

  it('the list of mnemonics has only those that have a definition', () => {
    const mnemonics = [...supportedInstructions().values()].flat();
    assert.ok(['mma', 'vavrg4', 'fma', 'bra', 'ret'].every((name) => mnemonics.includes(name)));
    for (const name of mnemonics) assert.doesNotMatch(stopOf(`${name}.bogus;`), /support the instruction/);
  });
});
