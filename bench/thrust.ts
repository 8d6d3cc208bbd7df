import { join } from 'node:path';
import { Editor, Marked } from '../test/support/dap';
import { execute, WARPSTEP } from './processes';
import { median, type Score } from './report';

const SORT = new Marked(join(__dirname, 'programs/sort.cu'));
const RUNS = 3;

/** The median wall time, after a run that fills the build cache. */
async function whenCached(what: string, work: () => unknown): Promise<Score> {
  const times = [];
  for (let run = 0; run <= RUNS; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return { what, value: median(times.slice(1)), unit: ' ms', bound: 'at most', limit: 3000 };
}

async function reachFunctor(): Promise<void> {
  const editor = new Editor();
  try {
    await editor.debug(SORT, ['functor']);
    if (editor.lastStop.reason !== 'breakpoint') throw new Error('The breakpoint in the functor was not reached.');
  } finally {
    await editor.close();
  }
}

export async function measureThrust(): Promise<Score[]> {
  const sort = (): unknown => execute([process.execPath, WARPSTEP, 'run', SORT.path, '--optimize']);
  return [
    await whenCached('Thrust sort of a million keys, optimised, every check on', sort),
    await whenCached('its debug build, to a breakpoint in a functor', reachFunctor),
  ];
}
