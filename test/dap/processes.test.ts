import assert from 'node:assert/strict';
import { join } from 'node:path';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler, NVCC } from '../support/compiler';
import { Marked, withEditor, type Editor } from '../support/dap';

const FILES = {
  'twice.h': 'template <class T> __device__ T twice(T x) {\n  return 2 * x; // @twice\n}',
  'main.cu': `#include <cstdio>
#include "twice.h"
extern __device__ int bias;
static __device__ int zero;
__device__ int biased(int);
static __global__ void k(int n) {
  int local = twice(n + zero);
  printf("%d\\n", biased(local) - bias); // @call
}
int main(int count, char **) { k<<<1, 1>>>(count); return cudaDeviceSynchronize(); }`,
  'other.cu': `#include "twice.h"
__device__ int bias = 100;
__device__ int biased(int value) {
  return twice(value) + bias; // @biased
}`,
};

describe("debugging the user's own build", () => {
  let editor: Editor;
  let cwd: string;
  needsCompiler();
  withEditor((opened) => (editor = opened));
  const file = (name: string) => new Marked(join(cwd, name));

  before(() => {
    cwd = folderWith(FILES);
    assert.equal(warpstep(['build', '--', NVCC!, '-O3', '-rdc=true', 'main.cu', 'other.cu'], { cwd }).status, 0);
  });

  it('stops in, and walks through, separately compiled modules', async () => {
    await editor.load(join(cwd, 'a.out'), { stopAtExit: true });
    await editor.breakAt(file('twice.h'), ['twice']);
    assert.equal(await editor.go('configurationDone'), 'breakpoint in twice<int> @twice');
    assert.equal(await editor.print('bias'), '100');
    await editor.go();
    assert.deepEqual(await editor.backtrace(), ['twice<int> @twice', 'biased @biased', 'k @call']);
    assert.equal(await editor.print('x'), '2');
    await editor.go();
    const globals = await editor.children(await editor.open('Global'));
    assert.deepEqual(globals.map(({ name, value }) => `${name} = ${value}`).sort(), ['bias = 100', 'zero = 0']);
  });

  it('stays with the first process, and says that a second one runs with no stops', async () => {
    await editor.load('/bin/sh', { cwd, args: ['-c', './a.out; ./a.out again; true'] });
    await editor.breakAt(file('other.cu'), ['biased']);
    assert.equal(await editor.go('configurationDone'), 'breakpoint in biased @biased');
    assert.equal(await editor.go(), 'exited 0');
    assert.equal(editor.output('stdout'), '4\n8\n');
    assert.match(editor.output('stderr'), /a.out again runs with checks but will not stop.*is with a.out,/);
  });
});
