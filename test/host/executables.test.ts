import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fatBinarySize, ptxOf } from '../../adapter/host/fatbinary';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler, NVCC } from '../support/compiler';
import { Mutator, unlessRefused } from '../support/mutator';

describe('programs built by the user', () => {
  needsCompiler();
  let cwd: string;
  const nvcc = (...args: string[]) => execFileSync(NVCC!, args, { cwd, stdio: 'pipe' });

  before(() => {
    cwd = folderWith({
      'a.cu':
        '#include <cstdio>\n__global__ void k() { printf("hello\\n"); }\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }\n',
      'host.cpp': '#include <cuda_runtime.h>\nint main() { return cudaFree(0); }\n',
      'twice.sh': '#!/bin/sh\n./shared && ./shared | tr a-z A-Z\n',
      'paths.sh': '#!/bin/sh\n./shared >/dev/null; echo "$LD_LIBRARY_PATH"\n',
    });
    for (const script of ['twice.sh', 'paths.sh']) chmodSync(join(cwd, script), 0o755);
    nvcc('-c', '-arch=sm_89', '--default-stream=per-thread', 'a.cu');
    nvcc('-arch=sm_89', '-cudart=shared', 'a.o', '-o', 'shared');
  });

  it('runs one that uses the shared runtime, by name on PATH or from a script', () => {
    const env = { PATH: `${cwd}:${process.env.PATH}` };
    assert.deepEqual(warpstep(['run', 'shared'], { env }), { status: 0, stdout: 'hello\n', stderr: '' });
    assert.deepEqual(warpstep(['run', './twice.sh'], { cwd }), { status: 0, stdout: 'hello\nHELLO\n', stderr: '' });
  });

  it("runs one with nvcc's default, the static runtime", () => {
    for (const flags of [[], ['-Xcompiler=-no-pie,-rdynamic']]) {
      nvcc('-arch=sm_89', ...flags, 'a.o', '-o', 'plain');
      assert.deepEqual(warpstep(['run', './plain'], { cwd }), { status: 0, stdout: 'hello\n', stderr: '' });
    }
  });

  it('gives the flag that mends a stripped static runtime, or a program that never calls it', () => {
    nvcc('-arch=sm_89', '-Xlinker=-s', 'a.o', '-o', 'static');
    nvcc('-arch=sm_89', '-Xlinker=-s', '--no-device-link', 'host.cpp', '-o', 'host');
    for (const [program, cause] of [
      ['./host', /stripped static runtime/],
      ['./static', /static runtime/],
      ['true', /never called/],
    ] as const) {
      const { status, stderr } = warpstep(['run', program], { cwd });
      assert.equal(status, 125);
      assert.match(stderr, cause);
      assert.match(stderr, /-cudart=shared/);
    }
  });

  it('names -static as the cause when nothing can be loaded into a program', () => {
    nvcc('-arch=sm_89', '-Xcompiler=-static', 'a.o', '-o', 'sealed');
    const { status, stderr } = warpstep(['run', './sealed'], { cwd });
    assert.equal(status, 125);
    assert.match(stderr, /sealed is linked with -static/);
  });

  it('gives the flag that mends a program with no PTX', () => {
    nvcc('-cudart=shared', '-gencode=arch=compute_80,code=sm_80', 'a.cu', '-o', 'machine');
    const { status, stderr } = warpstep(['run', './machine'], { cwd });
    assert.equal(status, 125);
    assert.match(stderr, /machine code for k\(\), but no PTX.*-arch=sm_89/);
  });

  it('has a runtime that says so when warpstep is not behind it', () => {
    const LD_LIBRARY_PATH = warpstep(['run', './paths.sh'], { cwd }).stdout.trim();
    const { status, stderr } = spawnSync('./shared', { cwd, env: { LD_LIBRARY_PATH }, encoding: 'utf8' });
    assert.equal(status, 125);
    assert.match(stderr, /Start it with: warpstep run/);
  });

  it('reads the same PTX from every compression, and refuses a damaged fat binary cleanly', () => {
    const [plain, ...packed] = [['-no-compress'], [], ['-Xfatbin=-compress-mode=speed']].map((flags) => {
      nvcc('-fatbin', '-arch=compute_89', ...flags, 'a.cu');
      return readFileSync(join(cwd, 'a.fatbin'));
    });
    assert.match(ptxOf(plain)!, /\.entry _Z1kv/);
    assert.throws(() => fatBinarySize(Buffer.from(plain).fill(1, 15, 16)), /is damaged/);
    const mutator = new Mutator('fat binaries');
    for (const binary of [plain, ...packed]) {
      assert.equal(ptxOf(binary), ptxOf(plain));
      for (const mutant of mutator.rounds(300, () => mutator.bytes(binary, 128))) unlessRefused(() => ptxOf(mutant));
    }
  });
});
