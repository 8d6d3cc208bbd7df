import assert from 'node:assert/strict';
import { Device, LaunchError, parsePtx, PtxError } from '../../emulator/index';
import { entry, HEADER } from '../support/kernel';
import { Random } from '../support/random';

const SAMPLE = `.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a); .extern .func (.param .b64 r) malloc(.param .b64 n);
  .const .align 4 .b8 table[16] = {1, 2, 3}; .global .b8 text[4] = {37, 100, 10}; .extern .shared .align 16 .b8 dynamic[];
  .func (.param .align 8 .b8 pair[16]) twice(.param .b64 at, .reg .b32 %n) {
    .local .align 8 .b8 depot[32]; .reg .b64 %SP, %a<3>; .reg .pred %p; .reg .b32 %m;
    mov.u64 %a0, depot; cvta.local.u64 %SP, %a0; ld.param.u64 %a1, [at]; st.u64 [%SP+8], %a1; add.u64 %a2, %SP, 8; ld.u32 %m, [%a2+4];
    st.param.v2.u64 [pair], {%a1, %a2}; setp.gt.u32 %p, %n, 2; @%p ret; add.u32 %m, %n, 1; { .param .align 8 .b8 back[16]; call (back), twice, (%a1, %m); }
  }
  ${entry(
    ['out'],
    `.shared .align 16 .b8 tile[1024]; .param .align 8 .b8 got[16];
    mad.lo.u32 %r3, %r2, 16, tile; st.shared.v4.u32 [%r3], {%r0, %r1, %r2, %id}; bar.red.popc.u32 %r4, 0, %p0; ld.const.u16 %h1, [table+2];
    call (got), twice, (%out, %id); ld.param.u64 %rd1, [got]; atom.global.cas.b64 %rd2, [%rd1], %rd3, 7; cvt.rn.f64.s64 %fd1, %rd2;
    shfl.sync.down.b32 %r5|%p1, %r4, 1, 31, -1; mov.b64 {%r6, %r7}, %fd1; fma.rz.f32 %f1, %f2, 0f3F800000, %f3; vote.sync.ballot.b32 %r8, !%p1, -1;
    mov.u64 %rd4, twice; shape: .callprototype (.param .b8 _[16]) _ (.param .b64 _, .reg .b32 _); call (got), %rd4, (%out, 3), shape;
    call (%rd5), malloc, (8); mov.u64 %rd6, text; call (%r9), vprintf, (%rd6, %rd5); list: .branchtargets more, done; brx.idx 0, list;
    more: cp.async.ca.shared.global [%r3], [%out], 8; cp.async.wait_all; mul.wide.s32 %rd7, %r5, %clock; add.cc.u32 %r10, %r10, %r8; done:`,
  )}`;

const TOKENS = SAMPLE.match(/\s+|\.?[\w%]+|./g)!;
const kindOf = (token: string) => /^[.%]|^\d|^\w/.exec(token)?.[0].replace(/\d/, '0').replace(/[a-z]/i, 'a');
const NUMBERS = ['0', '1', '3', '-4', '65536', '4294967295', '0x7fffffffffffffff'];

/** Swaps a few tokens for others of their kind, so that most results still parse. */
function mutant(random: Random): string {
  const tokens = [...TOKENS];
  for (let left = 1 + random.below(3); left > 0;) {
    const at = random.below(tokens.length);
    const kind = kindOf(tokens[at]);
    if (!kind) continue;
    tokens[at] = random.pick(kind === '0' ? NUMBERS : TOKENS.filter((token) => kindOf(token) === kind));
    left--;
  }
  return tokens.join('');
}

describe('wrong PTX', () => {
  it('is refused or faults, and never reaches memory that is not its own', () => {
    const random = new Random('mutants');
    const devices = [false, true].map((inspectable) => new Device({ inspectable, checks: true, print() {} }));
    const bystanders = devices.map(({ memory }) => memory.allocate(4096, { zeroed: true })!);
    const seen = new Set<string>();
    for (let round = 0; round < Number(process.env.MUTANTS ?? 250); round++) {
      const [device, text] = [devices[round % 2], round === 0 ? SAMPLE : mutant(random)];
      try {
        const kernel = device.load(parsePtx(HEADER + text, 'mutant.ptx')).functions.get('test');
        if (!kernel?.ptx.isKernel) continue;
        const out = BigUint64Array.of(BigInt(device.memory.allocate(64, { zeroed: true })!.address));
        const launch = device.launch(
          kernel,
          { grid: [2, 1, 1], block: [33, 1, 1], sharedBytes: 8 },
          new Uint8Array(out.buffer),
        );
        let kind;
        do seen.add((kind = launch.run(20_000).kind));
        while (kind === 'violation' || kind === 'fault');
        if (round === 0) assert.deepEqual([kind, launch.failure?.message], ['finished', undefined]);
      } catch (error) {
        if (round === 0 || !(error instanceof PtxError || error instanceof LaunchError)) {
          const changed = text.split('\n').filter((line) => !SAMPLE.includes(line));
          assert.fail(`${(error as Error).stack}\n${changed.join('\n')}`);
        }
      }
    }
    assert.ok(['finished', 'fault', 'unsupported'].every((kind) => seen.has(kind)));
    bystanders.forEach(({ address }, i) =>
      assert.ok(devices[i].memory.bytes(address, 4096)!.every((byte) => byte === 0)),
    );
  });
});
