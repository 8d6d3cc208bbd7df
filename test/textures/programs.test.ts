import assert from 'node:assert/strict';
import { join } from 'node:path';
import { warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { assertMarkedFindings } from '../support/findings';

const PROGRAM = join(__dirname, 'textures.cu');
const FLAGS = ['--extended-lambda', '-Wno-deprecated-declarations'].map((flag) => `--compiler-arg=${flag}`);

describe('textures in programs', () => {
  needsCompiler();

  it('serves arrays, copies, texture objects and surface objects', () =>
    assert.deepEqual(warpstep(['run', PROGRAM, ...FLAGS, '--', 'correct']), {
      status: 0,
      stdout: 'done\n',
      stderr: '',
    }));

  it('reports each mistake on its line', () =>
    assertMarkedFindings(
      PROGRAM,
      warpstep(['run', PROGRAM, ...FLAGS, '--format', 'json', '--', 'mistakes']),
      'done\n',
    ));
});
