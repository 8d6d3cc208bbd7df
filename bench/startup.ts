import assert from 'node:assert/strict';
import { join } from 'node:path';
import { execute, WARPSTEP } from './processes';
import { median, type Score } from './report';

const RUNS = 11;

function timeOnce(): number {
  const start = performance.now();
  const { stdout } = execute([process.execPath, WARPSTEP, 'run', join(__dirname, 'programs/small.cu')]);
  assert.equal(stdout, `${63 * 63}\n`);
  return performance.now() - start;
}

export function measureStartup(): Score[] {
  const [, ...cached] = Array.from({ length: 1 + RUNS }, timeOnce);
  return [
    { what: 'cached small program, wall time', value: median(cached), unit: ' ms', bound: 'at most', limit: 300 },
  ];
}
