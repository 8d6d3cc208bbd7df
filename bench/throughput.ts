import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKED, DEBUG, OPTIMIZED, rivalsIn, type Engine } from './engines';
import { execute } from './processes';
import { figure, geometricMean, median, printTable, type Score } from './report';
import type { Workload } from './workloads';

export interface Contest {
  rivals: boolean;
  oclgrindChecks: boolean;
}

/** Writes the buffers, and gives the arguments that harness/job.h reads. */
function stage({ n, launches = 1, grid, block, inputs, expected }: Workload, scratch: string): string[] {
  const files = [...inputs, new Uint8Array(expected.byteLength)].map((buffer, index) => {
    const file = join(scratch, `buffer${index}`);
    writeFileSync(file, buffer);
    return file;
  });
  return [join(scratch, 'result'), ...[n, launches, ...grid, ...block].map(String), ...files];
}

/** The CPU milliseconds of one run with the right result, in the process that we start and the harness below it. */
function timeOnce(engine: Engine, kernel: string, job: string[], { expected }: Workload): number {
  const { pid, stdout, stderr } = execute([...engine.command(kernel), ...job], engine.env);
  if (!readFileSync(job[0]).equals(new Uint8Array(expected.buffer)))
    throw new Error(`${engine.name} gave a wrong result for ${kernel}.\n${stderr}`);
  rmSync(job[0]);
  const lineage = JSON.parse(stdout) as { pid: number; seconds: number }[];
  const top = lineage.findIndex((process) => process.pid === pid);
  if (top < 0) throw new Error(`${engine.name} runs the harness through a process whose time is not measured.`);
  return lineage.slice(0, top + 1).reduce((total, { seconds }) => total + 1000 * seconds, 0);
}

function timeKernel(kernel: string, workload: Workload, engines: Engine[], scratch: string): number[] {
  const job = stage(workload, scratch);
  const times = engines.map((engine) => {
    if (engine.caches) timeOnce(engine, kernel, job, workload);
    return median(Array.from({ length: engine.runs }, () => timeOnce(engine, kernel, job, workload)));
  });
  console.error(`${kernel}: ${times.map((time, index) => `${engines[index].name} ${figure(time)} ms`).join(', ')}`);
  return times;
}

export function measureKernels(workloads: [string, () => Workload][], contest: Contest, scratch: string): Score[] {
  const rivals = contest.rivals ? rivalsIn(scratch) : undefined;
  const engines = [DEBUG, CHECKED, OPTIMIZED];
  if (rivals) engines.push(rivals.oclgrind, ...(contest.oclgrindChecks ? [rivals.oclgrindChecks] : []), rivals.pocl);
  const times = workloads.map(([kernel, make]) => timeKernel(kernel, make(), engines, scratch));
  const means = engines.map((_, column) => geometricMean(times.map((row) => row[column])));

  const ratio = (row: number[], slow: Engine, fast: Engine): number =>
    row[engines.indexOf(slow)] / row[engines.indexOf(fast)];
  const cells = (row: number[]): string[] => [
    ...row.map(figure),
    ...(rivals ? [`${figure(ratio(row, rivals.oclgrind, DEBUG))}x`] : []),
  ];
  printTable(
    ['CPU time, ms', ...engines.map(({ name }) => name), ...(rivals ? ['Oclgrind / debug'] : [])],
    [...workloads.map(([kernel], index) => [kernel, ...cells(times[index])]), ['geometric mean', ...cells(means)]],
  );

  const score = (slow: Engine, fast: Engine, target: Pick<Score, 'bound' | 'limit' | 'longTerm'>): Score[] =>
    engines.includes(slow)
      ? [{ what: `${slow.name} / ${fast.name}`, value: ratio(means, slow, fast), unit: 'x', ...target }]
      : [];
  const own = score(CHECKED, DEBUG, { bound: 'at most', limit: 2.5 });
  if (!rivals) return own;
  return [
    ...own,
    ...score(rivals.oclgrindChecks, CHECKED, { bound: 'at least', limit: 200 }),
    ...score(rivals.oclgrind, DEBUG, { bound: 'at least', limit: 50 }),
    ...score(rivals.oclgrindChecks, CHECKED, { bound: 'at least', limit: 500, longTerm: true }),
    ...score(OPTIMIZED, rivals.pocl, { bound: 'at most', limit: 5, longTerm: true }),
  ];
}
