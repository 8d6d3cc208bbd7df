import assert from 'node:assert/strict';
import { needsCompiler } from '../support/compiler';
import { KernelWriter, type Arrival } from './random-kernels';
import { compile, symbols, texts, type Program } from './support';

const SEEDS = Number(process.env.SEEDS ?? 1);
const KERNELS = 4;

/** Stops at every watched line, and gives what each lane saw. */
function traces(program: Program, kernel: string, lines: Iterable<number>): Arrival[][] {
  const pcs = [...lines].flatMap((line) => {
    const places = symbols.placesOfLine(program.module, program.path, line);
    return places?.line === line ? places.pcs : [];
  });
  const seen = Array.from({ length: 32 }, (): Arrival[] => []);
  for (const { warp, lanes } of program.stops(kernel, pcs)) {
    for (const lane of lanes) {
      const [frame] = symbols.stack(warp, lane);
      const locals = frame.locals().filter(({ name }) => name !== 'out' && !name.includes('@'));
      seen[lane].push({ line: frame.source!.line, variables: texts(locals) });
    }
  }
  return seen;
}

function forEachLane(seed: number, build: 'debug' | 'plain', check: (seen: Arrival[], expected: Arrival[]) => void) {
  // Plain -G forgets an unused variable altogether, and then the one that it should hide is seen.
  const writer = new KernelWriter(seed, build === 'debug');
  const kernels = Array.from({ length: KERNELS }, (_, i) => writer.kernel(`kernel${i}`));
  const program = compile(writer.lines.join('\n'), build);
  kernels.forEach((expected, i) => {
    traces(program, `kernel${i}`, writer.watched).forEach((seen, lane) => check(seen, expected(lane)));
  });
}

describe('random branching kernels', () => {
  needsCompiler();

  for (let seed = 1; seed <= SEEDS; seed++) {
    it(`show every variable at every statement in every lane (seed ${seed})`, () => {
      forEachLane(seed, 'debug', (seen, expected) => assert.deepEqual(seen, expected));
    });

    it(`show nothing wrong in a plain -G build (seed ${seed})`, () => {
      let known = 0;
      forEachLane(seed, 'plain', (seen, expected) => {
        // That build drops the code of some lines, so arrivals are paired line by line.
        for (const line of new Set(seen.map((arrival) => arrival.line))) {
          const [got, wanted] = [seen, expected].map((trace) => trace.filter((arrival) => arrival.line === line));
          if (got.length !== wanted.length) continue;
          got.forEach(({ variables }, i) => {
            for (const [name, text] of Object.entries(variables)) {
              if (text === '<unavailable>') continue;
              assert.equal(text, wanted[i].variables[name], `${name} on line ${line}`);
              known++;
            }
          });
        }
      });
      assert.ok(known > 1000, `only ${known} values were available`);
    });
  }
});
