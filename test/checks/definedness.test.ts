import assert from 'node:assert/strict';
import { rig, STORE } from '../machine/rig';
import { entry } from '../support/kernel';
import { Random } from '../support/random';

const UNWRITTEN = '.shared .align 8 .b8 junk[256]; .local .align 8 .b8 spare[16];';

function violationsOf(text: string, inspectable = false) {
  const { launch, next, device } = rig(entry(['out'], UNWRITTEN + text), { inspectable });
  for (let outcome; (outcome = next()).kind !== 'finished';) assert.equal(outcome.kind, 'violation');
  const opcodeAt = (stack: readonly number[]) => device.locate(stack[0]).instruction.opcode;
  return launch.violations.map(
    ({ kind, stack, related, count }) => `${count} ${kind} ${opcodeAt(stack)} from ${opcodeAt(related[0].stack)}`,
  );
}

/** An operation on `%r3`, and what it does to the mask of undefined bits. */
function randomMove(random: Random, mask: number): [string, number] {
  const [constant, count] = [random.word() | 0, random.below(32)];
  return random.pick<[string, number]>([
    [`and.b32 %r3, %r3, ${constant};`, mask & constant],
    [`or.b32 %r3, %r3, ${constant};`, mask & ~constant],
    [`shl.b32 %r3, %r3, ${count >> 2};`, mask << (count >> 2)],
    [`shr.s32 %r3, %r3, ${count >> 2};`, mask >> (count >> 2)],
    [`and.b32 %r4, %id, 0; add.u32 %r4, %r4, 3; shr.u32 %r3, %r3, %r4;`, mask >>> 3],
    [`bfi.b32 %r3, %id, %r3, ${count}, 4;`, mask & ~(15 << count)],
    ['prmt.b32 %r3, %r3, %id, 0x0413;', (mask >>> 24) | (mask & 0xff00) | (mask << 24)],
    ['setp.lt.u32 %p1, %id, 99; selp.b32 %r3, %r3, 0, %p1;', mask],
    ['shfl.sync.bfly.b32 %r3, %r3, 1, 31, -1;', mask],
    ['st.local.u32 [spare], %r3; st.local.u8 [spare+1], %id; ld.local.u32 %r3, [spare];', mask & ~0xff00],
    ['mad.lo.u32 %r5, %id, 4, junk; st.shared.u32 [%r5+128], %r3; ld.shared.u16 %r3, [%r5+130];', mask >>> 16],
    ['call (%r3), same, (%r3);', mask],
  ]);
}

describe('the definedness check', () => {
  it('follows each bit through moves, logic, shifts, shuffles, calls and memory', () => {
    const random = new Random('bits');
    for (let round = 0; round < 120; round++) {
      let [text, mask] = ['ld.shared.u32 %r3, [junk];', -1];
      for (let left = 1 + random.below(5); left > 0; left--) {
        const move = randomMove(random, mask);
        [text, mask] = [text + move[0], move[1]];
      }
      const bit = random.below(32);
      text += `and.b32 %r3, %r3, ${1 << bit}; setp.eq.u32 %p1, %r3, 0; @%p1 bra end; mov.u32 %r15, 1; ${STORE} end:`;
      const ptx = `.func (.reg .b32 %o) same(.reg .b32 %i) { mov.b32 %o, %i; } ${entry(['out'], UNWRITTEN + text)}`;
      assert.equal(
        rig(ptx, { inspectable: round % 2 === 0 }).next().kind,
        (mask >>> bit) & 1 ? 'violation' : 'finished',
        `${text}`,
      );
    }
  });

  const CASES: Record<string, [string, string[]]> = {
    'a copy to global memory': [`ld.local.u32 %r15, [spare]; ${STORE}`, []],
    'arithmetic that goes nowhere': [
      'ld.local.f32 %f1, [spare]; add.f32 %f1, %f1, %f1; st.local.f32 [spare+4], %f1;',
      [],
    ],
    'a product that is stored': [
      `ld.local.u32 %r3, [spare]; mul.lo.u32 %r15, %r3, 2; ${STORE}`,
      ['32 uninitialized-value st.global.u32 from ld.local.u32'],
    ],
    'an f64 sum that is narrowed and stored': [
      `ld.shared.f64 %fd1, [junk]; add.f64 %fd1, %fd1, 1.0; cvt.rzi.u32.f64 %r15, %fd1; ${STORE}`,
      ['32 uninitialized-value st.global.u32 from ld.shared.f64'],
    ],
    'an address': [
      'ld.shared.u8 %r3, [junk]; and.b32 %r3, %r3, 4; add.u32 %r3, %r3, junk; ld.shared.u16 %r4, [%r3];',
      ['32 uninitialized-value ld.shared.u16 from ld.shared.u8'],
    ],
    'a variable that only some lanes have set': [
      `setp.lt.u32 %p1, %id, 29; @!%p1 bra on; st.local.u32 [spare], 1; on: ld.local.u32 %r3, [spare]; add.u32 %r15, %r3, 1; ${STORE}`,
      ['3 uninitialized-value st.global.u32 from ld.local.u32'],
    ],
    'a value that went through global memory': [
      `ld.local.u32 %r15, [spare]; ${STORE} ld.global.u32 %r3, [%rd15]; setp.eq.u32 %p1, %r3, 0; @%p1 bra end; st.local.u32 [spare], 0; end:`,
      ['32 uninitialized-value bra from ld.global.u32'],
    ],
    'a shared counter that nothing cleared': [
      `red.shared.add.u32 [junk], 1; bar.sync 0; ld.shared.u32 %r15, [junk]; ${STORE}`,
      ['32 uninitialized-value st.global.u32 from red.shared.add.u32'],
    ],
    'a lane that has exited': [
      `setp.ge.u32 %p1, %id, 20; @%p1 ret; shfl.sync.down.b32 %r15, %id, 2, 31, -1; ${STORE}`,
      ['2 warp-sync st.global.u32 from shfl.sync.down.b32'],
    ],
  };
  for (const [name, [text, expected]] of Object.entries(CASES)) {
    it(`${expected.length ? 'reports' : 'allows'} ${name}`, () => {
      for (const inspectable of [false, true]) assert.deepEqual(violationsOf(text, inspectable), expected);
    });
  }
});
