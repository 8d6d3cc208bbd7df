import { program } from 'commander';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { measureConditions } from './conditions';
import { measureFamilies } from './families/measure';
import { measureLanguage } from './language';
import { measureHistoryMemory, measureLastWrite, measureRecording, measureStepBack } from './history';
import { measureLaunch } from './launch';
import { measureParse } from './parse';
import { measurePause } from './pause';
import { printScores, type Score } from './report';
import { measureLargeStop } from './scale/large-stop';
import { measureScale } from './scale/measure';
import { measureStartup } from './startup';
import { measureStops } from './stops';
import { measureKernels, type Contest } from './throughput';
import { measureThrust } from './thrust';
import { UNTUNED } from './untuned';
import { measureViews } from './views';
import { measureWatchpoints } from './watchpoints';
import { WORKLOADS } from './workloads';

const LATENCIES = {
  families: measureFamilies,
  parse: measureParse,
  language: measureLanguage,
  'empty-launch': measureLaunch,
  startup: measureStartup,
  thrust: measureThrust,
  pause: measurePause,
  conditions: measureConditions,
  watchpoints: measureWatchpoints,
  stops: measureStops,
  'history-recording': measureRecording,
  'history-step': measureStepBack,
  'history-writer': measureLastWrite,
  'history-memory': measureHistoryMemory,
  views: measureViews,
  scale: measureScale,
  'large-stop': measureLargeStop,
};
/** Each has a table and geometric means of its own. */
const SUITES = { kernels: WORKLOADS, untuned: UNTUNED };
const NAMES = [
  ...Object.entries(SUITES).flatMap(([suite, kernels]) => [suite, ...Object.keys(kernels)]),
  ...Object.keys(LATENCIES),
];

async function bench(filters: string[], contest: Contest): Promise<void> {
  const unknown = filters.find((filter) => !NAMES.some((name) => name.startsWith(filter)));
  if (unknown) throw new Error(`Nothing is named like '${unknown}'. Choose from: ${NAMES.join(', ')}.`);
  const chosen = (name: string): boolean => filters.length === 0 || filters.some((filter) => name.startsWith(filter));

  console.log(`${cpus()[0].model}, ${cpus().length} cores, load ${loadavg()[0].toFixed(1)}, Node ${process.version}`);
  const scratch = mkdtempSync(join(tmpdir(), 'warpstep-bench-'));
  try {
    const scores: Score[] = [];
    for (const [suite, kernels] of Object.entries(SUITES)) {
      const workloads = Object.entries(kernels).filter(([name]) => chosen(suite) || chosen(name));
      const own = workloads.length > 0 ? measureKernels(workloads, contest, scratch) : [];
      scores.push(...own.map((score) => ({ ...score, what: `${suite}: ${score.what}` })));
    }
    for (const [name, measure] of Object.entries(LATENCIES)) if (chosen(name)) scores.push(...(await measure(scratch)));
    if (scores.length > 0) printScores(scores);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

program
  .name('npm run bench --')
  .argument('[names...]', `run only what has a name that starts with one of these: ${NAMES.join(', ')}`)
  .option('--no-rivals', 'leave out Oclgrind and PoCL')
  .option('--oclgrind-checks', 'also run Oclgrind with --data-races --uninitialized, which is slow')
  .action(bench)
  .parseAsync()
  .catch((error: Error) => program.error(error.message));
