import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler, NVCC } from '../support/compiler';

const SOURCE = `#include <cstdio>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
__global__ void past(int *data) { data[1] = 1; }
__global__ void null(int *data) { *data = 1; }
__global__ void spin(volatile int *flag) { printf("spinning\\n"); while (!*flag) {} }
__global__ void say(int *data) { printf("%p\\n", data); }
int main(int, char **args) {
  std::string mode = args[1];
  int *data;
  cudaMalloc(&data, 4);
  cudaMemset(data, 0, 4);
  if (mode == "past") past<<<1, 1>>>(data);
  if (mode == "null") null<<<1, 1>>>(nullptr);
  if (mode == "spin") spin<<<1, 1>>>(data);
  if (mode == "late") { fclose(fopen("started", "w")); usleep(300000); past<<<1, 1>>>(data); }
  if (mode == "ipc") { cudaIpcMemHandle_t handle; cudaIpcGetMemHandle(&handle, data); }
  if (mode == "fork" && (fork() == 0 || wait(nullptr) < 0)) return 0;
  if (mode == "parent") system("./t say");
  say<<<1, 1>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}`;
const TESTS = ['say', 'past', 'null', 'fork'].map((mode) => `add_test(${mode} ./t ${mode})\n`).join('');

describe('descendants of a script or of ctest', () => {
  needsCompiler();
  let cwd: string;
  const script = (text: string) => warpstep(['run', 'sh', '--', '-c', text], { cwd });

  before(() => {
    cwd = folderWith({ 't.cu': SOURCE, 'CTestTestfile.cmake': TESTS });
    execFileSync(NVCC!, ['-lineinfo', 't.cu', '-o', 't'], { cwd });
  });

  it('puts the findings of parallel tests into one report', () => {
    const { status, stdout } = warpstep(['run', 'ctest', '--report', 'all.json', '--', '-j4'], { cwd });
    assert.equal(status, 66);
    assert.match(stdout, /2 tests failed out of 4/);
    const { findings } = JSON.parse(readFileSync(join(cwd, 'all.json'), 'utf8')) as {
      findings: { process: string; line: number }[];
    };
    assert.deepEqual(findings.map(({ process, line }) => `${process}:${line}`).sort(), ['t null:6', 't past:5']);
  });

  it('gives each a device of its own, also while its parent holds one', () => {
    const { status, stdout } = warpstep(['run', './t', '--', 'parent'], { cwd });
    assert.equal(status, 0);
    assert.match(stdout, /^(0x\w+\n)\1$/);
  });

  it("serves one while another's kernel never ends, and drops the launch of one that is killed", () => {
    const { status, stdout } = script(
      './t spin >spun & until grep -qs spinning spun; do sleep 0.05; done; ./t say; kill $!; ./t say',
    );
    assert.equal(status, 0);
    assert.match(stdout, /^(0x\w+\n)\1$/);
  });

  it('waits for one that is left in the background', () => {
    const { status, stderr } = script('./t late & until [ -e started ]; do sleep 0.05; done');
    assert.equal(status, 66);
    assert.match(stderr, /t.cu:5: error.*in process "t late"/s);
  });

  it('ends only the one that it cannot serve, and names it', () => {
    const { status, stdout, stderr } = script('./t ipc; echo $?; ./t past');
    assert.deepEqual([status, stdout], [125, '125\n']);
    assert.match(stderr, /t.cu:5: error.*\nwarpstep: t ipc: .*cudaIpcGetMemHandle/s);
  });
});
