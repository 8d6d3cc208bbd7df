import assert from 'node:assert/strict';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const PROGRAM = `
#include <dlfcn.h>
#include <stdio.h>
int main() {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  const char *names[] = {"cuCtxDestroy", "cuCtxDestroy_v2", "cuTexRefSetAddress2D_v2", "cuMemAlloc"};
  for (const char *name : names) printf("%d", dlsym(driver, name) != 0);
  fflush(stdout);
  unsigned address;
  return ((int (*)(unsigned *, unsigned))dlsym(driver, "cuMemAlloc"))(&address, 4);
}`;

describe('a program that opens the driver itself', () => {
  needsCompiler();

  it('finds the older versions of a call, which are refused by name', () => {
    const { status, stdout, stderr } = warpstep(['run', 'a.cpp'], { cwd: folderWith({ 'a.cpp': PROGRAM }) });
    assert.deepEqual({ status, stdout }, { status: 125, stdout: '1111' }, stderr);
    assert.match(stderr, /called a version of cuMemAlloc older than CUDA 12's/);
  });
});
