import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { folderWith, warpstep } from '../support/cli';
import { needsBuildTools, NVCC } from '../support/compiler';

const KERNELS = `#include <cstdio>
__global__ void k(int *data) {
#ifdef __CUDA_ARCH__
  printf("%d\\n", __CUDA_ARCH__);
#endif
  *data = 1;
}
void launch() { k<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }`;
const MAIN = 'void launch();\nint main() { launch(); }';

describe('warpstep build', () => {
  needsBuildTools();

  it('says that a built tree was left alone, and then gives a Makefile our flags in place of its own', () => {
    const flags = '-O3 -gencode arch=compute_80,code=sm_80 -Xptxas -O3 -lineinfo -Werror all-warnings';
    const cwd = folderWith({ 'a.cu': KERNELS + MAIN, Makefile: `a: a.cu\n\t@"${NVCC}" ${flags} a.cu -o a\n` });
    execFileSync('make', { cwd });
    assert.match(warpstep(['run', './a'], { cwd }).stderr, /no PTX.*warpstep build/);

    const idle = warpstep(['build', '--', 'make'], { cwd });
    assert.equal(idle.status, 0);
    assert.match(idle.stderr, /nothing was recompiled.*make -B/);

    const rebuilt = warpstep(['build', '--', 'make', '-B'], { cwd });
    assert.deepEqual(rebuilt, {
      status: 0,
      stdout: '',
      stderr: "warpstep: 1 CUDA compilation had warpstep's flags.\n",
    });
    const { status, stdout, stderr } = warpstep(['run', './a'], { cwd });
    assert.deepEqual([status, stdout], [66, '890\n']);
    assert.match(stderr, /^a.cu:6: error/);
  });

  it('configures and builds a CMake project with the native architecture and a shared library', () => {
    const cwd = folderWith({
      'my project/kernels.cu': KERNELS,
      'my project/main.cpp': MAIN,
      'my project/CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)
project(p CXX CUDA)
add_library(kernels SHARED kernels.cu)
set_target_properties(kernels PROPERTIES CUDA_ARCHITECTURES native CUDA_SEPARABLE_COMPILATION ON)
add_executable(main main.cpp)
target_link_libraries(main kernels)
enable_testing()
add_test(NAME main COMMAND main)`,
    });
    const configure = ['cmake', '-S', 'my project', '-B', 'out', `-DCMAKE_CUDA_COMPILER=${NVCC}`];
    assert.match(warpstep(['build', '--', ...configure], { cwd }).stderr, /^warpstep: CMake has configured/);
    assert.match(warpstep(['build', '--', 'cmake', '--build', 'out'], { cwd }).stderr, /^warpstep: 1 CUDA compilation/);
    const { status, stderr } = warpstep(['run', 'ctest', '--', '--test-dir', 'out'], { cwd });
    assert.equal(status, 66);
    assert.match(stderr, /^my project\/kernels.cu:6: error/);
  });

  it('links a program against the driver, with no driver installed', () => {
    const cwd = folderWith({
      'a.c':
        '#include <cuda.h>\n#include <stdio.h>\n' +
        'int main(void) { int n = 0; cuInit(0); cuDeviceGetCount(&n); printf("%d", n); }',
    });
    assert.equal(warpstep(['build', '--', NVCC!, '-cudart=none', 'a.c', '-lcuda'], { cwd }).status, 0);
    const { status, stdout } = warpstep(['run', './a.out'], { cwd });
    assert.deepEqual([status, stdout], [0, '1']);
  });

  it("passes on a failed build's messages and status, and asks for a missing command", () => {
    const cwd = folderWith({ 'a.cu': 'int main() { nonsense; }', Makefile: `a:\n\t"${NVCC}" a.cu\n` });
    const { status, stderr } = warpstep(['build', '--', 'make'], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, /a.cu\(1\): error/);
    assert.match(warpstep(['build']).stderr, /warpstep build -- make/);
    assert.match(warpstep(['build', 'make', '-B']).stderr, /Put "--" before/);
    assert.match(warpstep(['build', '--', 'mkae']).stderr, /Cannot find mkae.*PATH/);
  });
});
