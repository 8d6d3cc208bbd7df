import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler, needsGdb } from '../support/compiler';

const fromWindows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`;

const MAIN = `#include "héader 1.h"
__global__ void k(int *out) { *out = next(2); }
int main() {
  int *out;
  cudaMalloc(&out, 4);
  k<<<1, 1>>>(out);
  return cudaFree(out);
}`;

describe('files as users save them', () => {
  needsCompiler();
  needsGdb();

  it('can be debugged with a byte-order mark, CRLF, accents, spaces and links', () => {
    const cwd = folderWith({
      "l'été, 50% (copy)/my main.cu": fromWindows(MAIN),
      'in clude/héader 1.h': fromWindows('__device__ int next(int x) {\n  return x + 1;\n}'),
      'à faire.gdb': fromWindows('break link/my main.cu:5\nbreak héader 1.h:2\nrun\ncontinue\nlist 1,1\ncontinue'),
    });
    symlinkSync("l'été, 50% (copy)", join(cwd, 'link'));
    symlinkSync('link/my main.cu', join(cwd, 'alias.cu'));
    const args = ['debug', 'alias.cu', '-I', 'in clude', '--batch', '-x', 'à faire.gdb'];
    const { status, stdout, stderr } = warpstep(args, { cwd });
    assert.deepEqual([status, stderr], [0, '']);
    const lines = ['5\t  cudaMalloc(&out, 4);', '2\t  return x + 1;', '1\t__device__ int next(int x) {'];
    assert.deepEqual(stdout.match(/^\d+\t[^\n]*/gm), lines);
  });

  it('are refused with the cause where they cannot work', () => {
    const cache = warpstep(['run', 'true'], { env: { WARPSTEP_CACHE_DIR: join(folderWith(), 'a:b') } });
    assert.match(cache.stderr, /Cannot use the build cache .* would split its path at the ":"/);
    const ptx = join(__dirname, '../dap/programs/square.ptx');
    const device = warpstep(['run', ptx, '--block', '1', '--param', 'i32[1]=@/dev/null']);
    assert.match(device.stderr, /Cannot open \/dev\/null: it is a device/);
  });
});
