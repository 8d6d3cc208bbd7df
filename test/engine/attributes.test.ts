import assert from 'node:assert/strict';
import { parseAttributes } from '../../adapter/engine/attributes';

describe('launch attributes', () => {
  it('fills in defaults and short forms', () => {
    assert.deepEqual(parseAttributes({ program: 'a.ptx', grid: 4, block: [8, 2], params: ['f32[4]', 1.5] }), {
      ...{ program: ['a.ptx'], grid: [4, 1, 1], block: [8, 2, 1], params: ['f32[4]', '1.5'] },
      ...{ optimize: false, checks: true, stopOnEntry: false, stopAtExit: false, historyBudget: 1024, profile: false },
    });
  });

  it("accepts an editor's own keys", () => {
    const own = { name: 'x', type: 'warpstep', request: 'launch', preLaunchTask: 'make', __sessionId: '1' };
    assert.deepEqual(parseAttributes({ program: 'a.cu', ...own }), parseAttributes({ program: 'a.cu' }));
  });

  for (const [given, message] of [
    [{ program: undefined }, /"program" is missing/],
    [{ program: [] }, /"program" is \[\]\. It must be the path of/],
    [{ stoponentry: true }, /no launch attribute "stoponentry"\. Did you mean "stopOnEntry"\?/],
    [{ debuggerPath: 'gdb' }, /The attributes are program, args/],
    [{ args: 'a b' }, /"args" is "a b"\. It must be a list of strings/],
    [{ grid: [1, 0], checks: 'no' }, /"checks" is "no".*\n.*"grid" is \[1,0\]/],
    [{ params: [2 ** 60] }, /"params"/],
  ] as const) {
    it(`explains ${JSON.stringify(given)}`, () => {
      assert.throws(() => parseAttributes({ program: 'a.cu', ...given }), message);
    });
  }
});
