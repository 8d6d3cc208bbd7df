import assert from 'node:assert/strict';
import { entry } from '../support/kernel';
import { each, rig, STORE } from './rig';

const FIBONACCI = `.func (.param .b32 result) fib(.param .b32 n) {
  .local .align 4 .b8 saved[4]; .reg .b32 %r<4>; .reg .pred %p;
  ld.param.u32 %r0, [n]; st.param.u32 [result], %r0; setp.lt.u32 %p, %r0, 2; @%p ret;
  { .param .b32 a; .param .b32 b; sub.u32 %r1, %r0, 1; st.param.u32 [a], %r1; call (b), fib, (a); ld.param.u32 %r2, [b]; }
  st.local.u32 [saved], %r2;
  sub.u32 %r1, %r0, 2; call (%r3), fib, (%r1);
  ld.local.u32 %r2, [saved]; add.u32 %r2, %r2, %r3; st.param.u32 [result], %r2;
}`;

describe('calls', () => {
  it('recurse to a different depth in each lane', () => {
    const fibonacci = (n: number): number => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
    const text = `shr.u32 %r3, %id, 1; call (%r15), fib, (%r3); ${STORE}`;
    assert.deepEqual(
      rig(FIBONACCI + entry(['out'], text), { words: 32 }).finish(),
      each(32, (lane) => fibonacci(lane >> 1)),
    );
  });

  it('report a recursion that never ends', () => {
    const ptx = `.func down() { call down; } ${entry(['out'], 'call down;')}`;
    assert.equal(rig(ptx).expect('fault').fault.kind, 'stack-overflow');
  });

  it('refuse a pointer that is not a function', () => {
    const { fault } = rig(entry(['out'], 'shape: .callprototype _ (); call %out, shape;')).expect('fault');
    assert.match(fault.message, /not the address of a device function/);
  });

  it('keep their backtrace after a thread has overwritten all its local memory', () => {
    const ptx = `.func wreck() {
        .local .align 4 .b8 own[4]; .reg .b64 %at; mov.u64 %at, own;
        more: st.local.u32 [%at], -1; // store
        add.u64 %at, %at, 4; bra more;
      }
      .func middle(.reg .b32 %n) { .local .b8 other[64]; call wreck; }
      ${entry(['out'], '.local .b8 first[32]; call middle, (7);')}`;
    const { expect, device, pcAt } = rig(ptx);
    const { fault } = expect('fault');
    assert.match(fault.message, /past the end of the thread's \d+ bytes of local memory/);
    assert.equal(fault.stack[0], pcAt('store'));
    assert.deepEqual(
      fault.stack.map((pc) => device.locate(pc).function.name),
      ['wreck', 'middle', 'test'],
    );
  });
});

describe('what cannot run', () => {
  const CASES = [
    ['frobnicate.b32 %r3, %id;', /does not support the instruction 'frobnicate\.b32'/],
    ['add.wobbly.u32 %r3, %id, 1;', /does not support the modifier \.wobbly in 'add\.wobbly\.u32'/],
    ['add.u32 %r3, %rd1, 1;', /%rd1 is a \.b64, but a \.u32 is needed/],
    ['add.u32 %r3, %id;', /too few operands/],
    ['call missing;', /missing is declared but not defined/],
  ] as const;
  for (const [instruction, message] of CASES) {
    it(`${instruction} is an error only for a thread that reaches it`, () => {
      const text = `setp.eq.u32 %p1, %id, 40; mov.u32 %r15, 1; ${STORE}\n@%p1 ${instruction} // here\n`;
      const ptx = `.extern .func missing(); ${entry(['out'], text)}`;
      assert.deepEqual(
        rig(ptx, { words: 32 }).finish(),
        each(32, () => 1),
      );
      const { expect, device, pcAt } = rig(ptx, { block: 64 });
      const outcome = expect('unsupported');
      assert.match(outcome.message, message);
      assert.equal(device.locate(outcome.pc).instruction, device.locate(pcAt('here')).instruction);
    });
  }
});
