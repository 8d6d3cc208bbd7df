import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { ROOT } from '../../scripts/root';

describe('the PTX grammar', () => {
  it('gives the scopes that grammar.ptx asks for', () => {
    const args = [require.resolve('vscode-tmgrammar-test/dist/unit.js'), 'test/language/grammar.ptx'];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /grammar\.ptx.*run successfuly/);
  });
});
