import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from './processes';
import { figure, median, type Score } from './report';

const TARGET_BYTES = 6e6;
const RUNS = 5;

export function compileThrust(file: string, ...flags: string[]): string {
  execute(['nvcc', '-ptx', '-arch=compute_89', ...flags, join(__dirname, 'programs/thrust.cu'), '-o', file]);
  return file;
}

/** Optimised PTX is nearly all instructions, but small: repeats it under new names until it is large enough. */
function repeat(file: string): string {
  const [header, body] = readFileSync(file, 'utf8').split(/(?<=\.address_size 64)/);
  const copy = (_: unknown, index: number): string => body.replace(/_Z|\$str|__unnamed/g, `$&${index}x`);
  writeFileSync(file, header + Array.from({ length: Math.ceil(TARGET_BYTES / body.length) }, copy).join(''));
  return file;
}

function score(name: string, file: string): Score {
  const runs = Array.from({ length: RUNS }, () => {
    const { stdout } = execute([process.execPath, ...process.execArgv, require.resolve('./parse-once'), file]);
    return JSON.parse(stdout) as { milliseconds: number; instructions: number };
  });
  const what = `parse ${name}: ${figure(statSync(file).size / 1e6)} MB, ${figure(runs[0].instructions)} instructions`;
  return {
    what,
    value: median(runs.map(({ milliseconds }) => milliseconds)),
    unit: ' ms',
    bound: 'at most',
    limit: 500,
  };
}

export function measureParse(scratch: string): Score[] {
  return [
    score('debug Thrust', compileThrust(join(scratch, 'debug.ptx'), '-G')),
    score('dense PTX', repeat(compileThrust(join(scratch, 'dense.ptx')))),
  ];
}
