import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LanguageSession } from '../test/support/language';
import { compileThrust } from './parse';
import { figure, median, type Score } from './report';

const RUNS = 5;

async function time(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The language server, over its real connection, with the debug build of a Thrust program open. */
export async function measureLanguage(scratch: string): Promise<Score[]> {
  const file = compileThrust(join(scratch, 'language.ptx'), '-G');
  const text = readFileSync(file, 'utf8');
  const score = (what: string, value: number, limit: number): Score => ({
    what: `PTX server, ${figure(text.length / 1e6)} MB: ${what}`,
    ...{ value, unit: ' ms', bound: 'at most', limit },
  });
  const session = new LanguageSession();
  await session.start();
  try {
    const scores = [score('opening to diagnostics', await time(() => session.open(text, file)), 2000)];
    // The last function is the furthest from where any search begins.
    const [end] = /ret;\s*\S+func_end\d+:/.exec(text.slice(text.lastIndexOf('ret;')))!;
    session.edit(end, `mov.u64 %rd1, %rd1; // here\n${end}`);
    const position = session.positionOf('%rd‸1; // here');
    const requests = ['hover', 'definition', 'references', 'completion'];
    const waits = [];
    for (const method of requests) {
      const times = [];
      const parameters = { position, context: { includeDeclaration: true } };
      for (let run = 0; run < RUNS; run++) times.push(await time(() => session.ask(method, undefined, parameters)));
      waits.push(median(times));
    }
    scores.push(score('the slowest request after an edit', Math.max(...waits), 100));
    await session.diagnostics;
    session.edit('// here', '// and here');
    scores.push(score('an edit to diagnostics, with the pause', await time(() => session.diagnostics), 2000));
    return [...scores, score('outline', await time(() => session.ask('documentSymbol')), 2000)];
  } finally {
    session.stop();
  }
}
