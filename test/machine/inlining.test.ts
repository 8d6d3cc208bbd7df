import assert from 'node:assert/strict';
import { each, rig } from './rig';

const FRAME = (name: string) => `.local .align 8 .b8 ${name}[16]; .reg .b64 %SP, %SPL;
  mov.u64 %SPL, ${name}; cvta.local.u64 %SP, %SPL;`;

/** In the manner of a debug build: `*to += by`, through a second helper. */
const HELPERS = `
.func add(.param .b64 to, .param .b32 by) {
  ${FRAME('one')} .reg .b64 %a; .reg .b32 %r<3>;
  ld.param.u64 %a, [to]; st.u64 [%SP+0], %a;
  ld.param.u32 %r0, [by]; st.u32 [%SP+8], %r0;
  ld.u64 %a, [%SP+0]; ld.u32 %r1, [%a]; // read
  ld.u32 %r2, [%SP+8]; add.u32 %r1, %r1, %r2; st.u32 [%a], %r1;
  ret;
}
.func addTwice(.param .b64 to, .param .b32 by) {
  ${FRAME('two')} .reg .b64 %a; .reg .b32 %r;
  ld.param.u64 %a, [to]; ld.param.u32 %r, [by]; st.u32 [%SP+0], %r;
  call add, (%a, %r); // inner
  ld.u32 %r, [%SP+0];
  call add, (%a, %r);
  ret;
}`;
const kernel = (body: string) => `${HELPERS}
.entry test(.param .u64 out) {
  ${FRAME('own')} .reg .pred %p; .reg .b32 %id, %r; .reg .b64 %out, %at, %own;
  ld.param.u64 %out, [out]; mov.u32 %id, %tid.x; mad.wide.u32 %at, %id, 4, %out; add.u64 %own, %SP, 8;
  ${body}
}`;

describe('helpers that are inlined when no debugger looks', () => {
  for (const checks of [true, false]) {
    it(`give the same results in the same time, with checks ${checks ? 'on' : 'off'}`, () => {
      const ptx = kernel(`
        st.u32 [%SP+8], 5;
        call addTwice, (%own, %id);
        and.b32 %r, %id, 3; setp.eq.u32 %p, %r, 1;
        @%p call add, (%own, 100);
        @!%p call add, (%at, 1000);
        ld.u32 %r, [%SP+8];
        call addTwice, (%at, %r);`);
      const [plain, inspected] = [false, true].map((inspectable) => rig(ptx, { block: 50, checks, inspectable }));
      const expected = each(64, (id) => (id < 50 ? 10 + 4 * id + (id % 4 === 1 ? 200 : 1000) : 0));
      assert.deepEqual([plain.finish(), inspected.finish()], [expected, expected]);
      assert.equal(plain.device.clock, inspected.device.clock);
    });
  }

  it('are on the stack of a fault, in the lanes that made the call', () => {
    const { expect, pcAt } = rig(
      kernel(`setp.lt.u32 %p, %id, 7; @%p bra done;
        call addTwice, (%at, 1); // outer
        done: ret;`),
      { words: 20, inspectable: false },
    );
    const { thread, stack, count } = expect('fault').fault;
    assert.deepEqual([thread[0], count], [20, 12]);
    assert.deepEqual(stack, [pcAt('read') + 2, pcAt('inner') + 1, pcAt('outer') + 1]);
  });

  it("see that a caller's variable is unwritten", () => {
    const ptx = kernel('call add, (%own, 1); ld.u32 %r, [%SP+8]; st.u32 [%at], %r;');
    const { expect, pcAt } = rig(ptx, { inspectable: false });
    const { kind, related } = expect('violation').violation;
    assert.deepEqual([kind, related[0].stack[0]], ['uninitialized-value', pcAt('read') + 2]);
  });
});
