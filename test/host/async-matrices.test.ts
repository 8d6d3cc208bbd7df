import assert from 'node:assert/strict';
import { join } from 'node:path';
import { warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const line = (value: (i: number) => number) => `${Array.from({ length: 64 }, (_, i) => value(i)).join(' ')}\n`;
const sum = (count: number, term: (k: number) => number) =>
  Array.from({ length: count }, (_, k) => term(k)).reduce((a, b) => a + b);

describe('cuda::barrier, cuda::pipeline and nvcuda::wmma', () => {
  needsCompiler();

  it('give the right results and no findings', () => {
    const { status, stdout, stderr } = warpstep(['run', join(__dirname, 'programs/async-matrices.cu')]);
    assert.deepEqual([status, stderr], [0, '']);
    const mirrored = line((i) => sum(4, (round) => 64 * round + 63 - i));
    const squared = line((i) => sum(16, (k) => (((i & ~15) + k) % 7) * ((16 * k + (i & 15)) % 7)));
    assert.equal(stdout, mirrored + mirrored + squared);
  });
});
