import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Finding } from '../../adapter/engine/index';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const DONE = { status: 0, stdout: 'done\n', stderr: '' };
const program = (name: string) => join(__dirname, 'programs', name);

function failedCalls(name: string): string[] {
  const { status, stdout, stderr } = warpstep(['run', program(name), '--format', 'json', '--', 'mistakes']);
  assert.deepEqual({ status, stdout }, { status: 66, stdout: 'done\n' }, stderr);
  return JSON.parse(stderr).findings.map(({ message }: Finding) => message.split(':')[0]);
}

describe('graphs, pools, callbacks and cooperative launches', () => {
  needsCompiler();

  for (const name of ['nodes', 'capture', 'loop', 'callbacks', 'cooperative', 'memory', 'kept']) {
    it(`serves ${name}`, () => assert.deepEqual(warpstep(['run', program('graphs.cu'), '--', name]), DONE));
  }

  it('reports calls that break the rules', () => {
    assert.deepEqual(failedCalls('graphs.cu'), [
      'cudaStreamBeginCapture failed with cudaErrorStreamCaptureUnsupported',
      'cudaMalloc failed with cudaErrorStreamCaptureUnsupported',
      'cudaLaunchCooperativeKernel failed with cudaErrorCooperativeLaunchTooLarge',
      'cudaDeviceSynchronize failed with cudaErrorNotPermitted',
    ]);
  });
});

describe('the driver API', () => {
  needsCompiler();

  it('loads, links and launches, beside the runtime', () => {
    assert.deepEqual(warpstep(['run', program('driver.cu')], { cwd: folderWith() }), DONE);
  });

  it('reports failures by their own names', () => {
    assert.deepEqual(failedCalls('driver.cu'), [
      'cuDeviceGet failed with CUDA_ERROR_NOT_INITIALIZED',
      'cuMemAlloc failed with CUDA_ERROR_INVALID_CONTEXT',
      'cuModuleLoadData failed with CUDA_ERROR_INVALID_PTX',
    ]);
  });
});
