import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../adapter/engine/index';
import { folderWith, warpstep, type Result } from '../support/cli';

export interface Checked extends Result {
  findings: Finding[];
  notes?: string[];
}

/** Runs a program of this folder, and reads its JSON report. */
export function check(program: string, options: readonly string[], ...args: string[]): Checked {
  const report = join(folderWith(), 'report.json');
  const result = warpstep(['run', program, '--report', report, ...options, '--', ...args], { cwd: __dirname });
  if (result.status === 125) throw new Error(result.stderr);
  return { ...result, ...JSON.parse(readFileSync(report, 'utf8')) };
}

export const BUILDS = { debug: [], optimised: ['--optimize'] };
export const SEEDS = [[], ['--seed', '1'], ['--seed', '2'], ['--seed', '77']];
