import assert from 'node:assert/strict';
import { compilerMessages } from '../../extension/compiler-messages';

describe("the editor's reading of compiler output", () => {
  it('finds the errors and warnings of nvcc and of the host compiler, and nothing in the lines between', () => {
    const output = [
      '/mes données/a (1).cu(12): error: identifier "m" is undefined',
      '    puts("b.cu(3): error: only text");',
      '         ^',
      'util.cuh(4): warning #177-D: variable "x" was declared but never referenced',
      'In file included from a.cu:2:',
      'util.cuh:1:10: fatal error: gone.h: No such file or directory',
      '1 error detected in the compilation of "a.cu".',
    ].join('\r\n');
    assert.deepEqual(compilerMessages(output).map(Object.values), [
      ['/mes données/a (1).cu', 12, undefined, 'error', 'identifier "m" is undefined'],
      ['util.cuh', 4, undefined, 'warning', 'variable "x" was declared but never referenced'],
      ['util.cuh', 1, 10, 'error', 'gone.h: No such file or directory'],
    ]);
  });
});
