import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { figure, printTable, type Score } from '../report';
import { FACES, type Face } from './faces';
import { DIMENSIONS, type Job } from './jobs';

const GROWTH = 10;

interface Cost {
  readonly seconds: number;
  readonly mebibytes: number;
}

/** The CPU time of all descendants that have ended, which Linux counts in hundredths of a second. */
function childSeconds(): number {
  const [user, system] = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ').slice(13);
  return (Number(user) + Number(system)) / 100;
}

async function costOf(face: Face, job: Job, scratch: string): Promise<Cost> {
  const peak = join(scratch, 'peak');
  const probe = `import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`;
  const start = childSeconds();
  const output = await face(job, { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(probe)}` });
  assert.equal(output.match(/^line \d+ holds/gm)?.length ?? 0, job.lines ?? 0);
  return { seconds: childSeconds() - start, mebibytes: Number(readFileSync(peak, 'utf8')) / 1024 };
}

function chosen<T>(table: Record<string, T>, names: string | undefined): [string, T][] {
  return Object.entries(table).filter(([name]) => names?.split(',').includes(name) ?? true);
}

export async function measureScale(scratch: string): Promise<Score[]> {
  const rows: string[][] = [];
  const worst = { seconds: 0, mebibytes: 0 };
  for (const [, { what, large, through, make }] of chosen(DIMENSIONS, process.env.WARPSTEP_BENCH_JOBS)) {
    const jobs = [make(Math.round(large / GROWTH), scratch), make(large, scratch)];
    // A program that is made for its size is built here, and the shared one in its smallest run.
    for (const job of jobs) if (!job.kernel) await FACES.run(job.args ? { ...job, args: ['threads', '1'] } : job, {});
    for (const [name, face] of chosen(FACES, process.env.WARPSTEP_BENCH_FACES ?? through)) {
      const [usual, tenfold] = [await costOf(face, jobs[0], scratch), await costOf(face, jobs[1], scratch)];
      const columns = (['seconds', 'mebibytes'] as const).flatMap((kind) => {
        worst[kind] = Math.max(worst[kind], tenfold[kind] / usual[kind]);
        return [usual[kind], tenfold[kind], tenfold[kind] / usual[kind]].map(figure);
      });
      rows.push([`${figure(large)} ${what}`, name, ...columns]);
    }
  }
  printTable(['', 'Through', 'A tenth, s', 'All, s', 'Growth', 'A tenth, MiB', 'All, MiB', 'Growth'], rows);
  const target = { unit: ' times', bound: 'at most', limit: GROWTH } as const;
  return [
    { what: 'growth of time at ten times the size, worst', value: worst.seconds, ...target },
    { what: 'growth of peak memory at ten times the size, worst', value: worst.mebibytes, ...target },
  ];
}
