import { buildSync } from 'esbuild';
import { join } from 'node:path';
import { execute } from '../processes';
import { figure, printTable, type Score } from '../report';
import { BASELINE } from './cases';
import type { Timing } from './time-all';

const LIMIT = 20;

/** The time of each instruction against that of a float add. A family scores its slowest. */
export function measureFamilies(scratch: string): Score[] {
  // Bundled as the product is: under tsx, imports and closures cost several times as much.
  const outfile = join(scratch, 'families.js');
  buildSync({ entryPoints: [require.resolve('./time-all')], bundle: true, platform: 'node', outfile });
  // With no baseline compiler, generated code is as fast from the start as it is once V8 has found it hot.
  const { stdout } = execute([process.execPath, '--no-liftoff', outfile]);
  const all = JSON.parse(stdout) as Timing[];
  const baselines = all.filter(({ family }) => !family);
  const add = [0, 1].map((i) => Math.min(...baselines.map(({ nanoseconds }) => nanoseconds[i])));
  const timings = all.filter(({ family }) => family);
  const ratios = ({ nanoseconds }: Timing): number[] => nanoseconds.map((time, i) => time / add[i]);
  printTable(
    ['Instruction', 'ns for each operation', `Times ${BASELINE.name}`, 'The same, with checks'],
    [{ family: '', name: BASELINE.name, nanoseconds: add }, ...timings].map((timing) => [
      timing.name,
      timing.nanoseconds[0].toFixed(2),
      ...ratios(timing).map(figure),
    ]),
  );
  return [...new Set(timings.map(({ family }) => family))].map((family) => {
    const [slowest] = timings.filter((timing) => timing.family === family).sort((a, b) => ratios(b)[0] - ratios(a)[0]);
    const what = `${family}, against ${BASELINE.name}: ${slowest.name}`;
    return { what, value: ratios(slowest)[0], unit: 'x', bound: 'at most', limit: LIMIT };
  });
}
