import assert from 'node:assert/strict';
import { join } from 'node:path';
import { warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { type Editor, Marked, withEditor } from '../support/dap';
import { assertMarkedFindings } from '../support/findings';

const PROGRAM = join(__dirname, 'children.cu');

describe('launches from device code', () => {
  needsCompiler();

  for (const options of [[], ['--optimize']]) {
    it(`keeps the order of streams, events and tail launches ${options.length ? 'when optimised' : 'in a debug build'}`, () =>
      assert.deepEqual(warpstep(['run', PROGRAM, ...options, '--', 'correct']), {
        status: 0,
        stdout: 'done\n',
        stderr: '',
      }));
  }

  it("reports failed calls and a child's fault on their lines", () => {
    const result = warpstep(['run', PROGRAM, '--format', 'json', '--', 'mistakes']);
    assertMarkedFindings(PROGRAM, result, 'cudaErrorInvalidConfiguration\ndone\n');
  });

  describe('under the debugger', () => {
    let editor: Editor;
    withEditor((fresh) => (editor = fresh));

    it('stops at a breakpoint in a child', async () => {
      const breakpoint = { child: { condition: 'slot == 5 && blockIdx.x == 2' } };
      assert.equal(
        await editor.debug(new Marked(PROGRAM), breakpoint, { args: ['correct'] }),
        'breakpoint in add @child',
      );
      assert.deepEqual(await editor.valuesAtEachStop('weights.large * gridDim.x'), ['15']);
    });
  });
});
