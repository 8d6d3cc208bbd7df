import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute, WARPSTEP, type Command } from './processes';

/** Something that runs a kernel, through one of the two harnesses. */
export interface Engine {
  name: string;
  /** The median counts. */
  runs: number;
  /** Whether to run once more first, untimed, to fill a compiler's cache. */
  caches: boolean;
  command(kernel: string): Command;
  env?: NodeJS.ProcessEnv;
}

function warpstep(name: string, ...options: string[]): Engine {
  const source = (kernel: string): string => join(__dirname, 'kernels', `${kernel}.cu`);
  return {
    name,
    runs: 3,
    caches: false,
    command: (kernel) => [process.execPath, WARPSTEP, 'run', source(kernel), ...options, '--'],
  };
}

export const DEBUG = warpstep('warpstep debug', '--no-checks');
export const CHECKED = warpstep('every check on');
export const OPTIMIZED = warpstep('warpstep optimised', '--optimize', '--no-checks');

/** Builds the OpenCL harness in the scratch folder. */
export function rivalsIn(scratch: string): Record<'oclgrind' | 'oclgrindChecks' | 'pocl', Engine> {
  const harness = join(scratch, 'opencl');
  execute(['g++', '-O2', '-std=c++17', join(__dirname, 'harness/opencl.cpp'), '-o', harness, '-lOpenCL']);
  const command = (kernel: string): Command => [
    harness,
    readFileSync(join(__dirname, 'kernels', `${kernel}.cl`), 'utf8'),
  ];
  // More threads would only add the cost of their contention to its CPU time.
  const oclgrind = (name: string, ...options: string[]): Engine => ({
    name,
    runs: 1,
    caches: false,
    command: (kernel) => ['oclgrind', ...options, ...command(kernel)],
    env: { OCLGRIND_NUM_THREADS: '1' },
  });
  const env = {
    OCL_ICD_VENDORS: 'pocl.icd',
    POCL_CACHE_DIR: scratch,
    POCL_MAX_PTHREAD_COUNT: '1',
    POCL_CPU_MAX_CU_COUNT: '1',
  };
  return {
    oclgrind: oclgrind('Oclgrind'),
    oclgrindChecks: oclgrind('Oclgrind checks', '--data-races', '--uninitialized'),
    // It generates machine code at the first launch, inside the timed part, unless that code is in its cache.
    pocl: { name: 'PoCL', runs: 3, caches: true, command, env },
  };
}
