import * as z from 'zod/mini';
import type { Dim3 } from '../../emulator/index';
import { UserError } from '../errors';
import { IGNORE_RULE } from './checks/silence';
import { REPORTED_KINDS } from './findings';

/** What each attribute must be, in words that finish the sentence "It must be …". */
const expectations = z.registry<{ expected: string }>();

function attribute<T extends z.ZodMiniType>(type: T, expected: string, description: string): T {
  const described = type.check(z.describe(description));
  expectations.add<z.ZodMiniType>(described, { expected });
  return described;
}

const text = z.string().check(z.minLength(1));
const texts = z.optional(z.array(z.string()));
const count = z.int().check(z.minimum(0));
const length = z.int().check(z.minimum(1));
/** JSON has already rounded a larger whole number. */
const exactNumber = z.number().check(z.refine((value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER));

const extent = z.optional(
  z.pipe(
    z.union([length, z.array(length).check(z.minLength(1), z.maxLength(3))]),
    z.transform((value): Dim3 => {
      const [x, y = 1, z = 1] = [value].flat();
      return [x, y, z];
    }),
  ),
);
const EXTENT = 'a positive whole number, or a list of up to three, such as [16, 16]';

function flag(initial: boolean, description: string): z.ZodMiniDefault<z.ZodMiniBoolean> {
  return attribute(z._default(z.boolean(), initial), 'true or false', description);
}

/** The one declaration of the launch attributes. The manifest and the reference page are generated from it. */
export const launchAttributes = z.object({
  program: attribute(
    z.pipe(
      z.union([text, z.array(text).check(z.minLength(1))]),
      z.transform((value) => [value].flat()),
    ),
    'the path of a .cu file, a .ptx file or an executable, or a list of source files',
    'A source file or a list of them, a `.ptx` file, or an executable (a path, or a command on `PATH`).',
  ),
  args: attribute(texts, 'a list of strings', "The program's command-line arguments."),
  cwd: attribute(z.optional(text), 'the path of a folder', "The program's folder, from which relative paths start."),
  env: attribute(
    z.optional(z.record(z.string(), z.nullable(z.string()))),
    'an object whose values are strings or null',
    'Environment variables for the compiler and the program. `null` removes one.',
  ),
  stdin: attribute(z.optional(text), 'the path of a file', "A file for the program's standard input."),
  compilerArgs: attribute(texts, 'a list of strings', 'Arguments for the compiler, such as `-I` and `-D` options.'),
  arch: attribute(
    z.optional(z.string().check(z.regex(/^(sm|compute)_\d+[a-z]?$/))),
    'a target such as "sm_89"',
    'The target to compile for; `sm_89` by default.',
  ),
  optimize: flag(false, 'Build optimised code with line information in place of the debug build. It has no variables.'),
  checks: flag(
    true,
    'Whether to look for races, uninitialised values, broken synchronisation and leaks. Bounds always hold.',
  ),
  ignore: attribute(
    z.optional(z.array(z.string().check(z.regex(IGNORE_RULE)))),
    'a list of rules such as "leak", "data-race:file=vendor/*" or "all:kernel=scan", whose kinds are ' +
      REPORTED_KINDS.join(', '),
    'Findings to leave out. Each rule is `kind`, `kind:file=pattern` or `kind:kernel=pattern`; the kind can be `all`.',
  ),
  kernelFilter: attribute(
    z.optional(text),
    'a kernel name, in which * stands for any text',
    'Stop, check and profile only in kernels with this name, in which `*` stands for any text. A fault stops in any kernel.',
  ),
  profile: flag(
    false,
    'Run without stopping, and count the active lanes, global sectors and bank conflicts of each source line.',
  ),
  stopOnEntry: flag(false, 'Stop at the start of each kernel that `kernelFilter` lets through.'),
  stopAtExit: flag(false, "Stop when the program ends, with the device's memory still in view."),
  historyBudget: attribute(
    z._default(length, 1024),
    'a whole number from 1 up',
    'The memory that the debugger may take to be able to go back in time, in MiB. The oldest history is dropped to fit.',
  ),
  sourceFileMap: attribute(
    z.optional(z.record(text, text)),
    'an object that maps folders to folders, such as {"/build/src": "src"}',
    'For code built elsewhere: each folder or file in its debug information, and where that is on this machine.',
  ),
  seed: attribute(z.optional(count), 'a whole number from 0 up', 'Choose another legal order of blocks and warps.'),
  kernel: attribute(z.optional(text), 'the name of a kernel', 'Launch this one kernel, with no host program.'),
  grid: attribute(extent, EXTENT, 'With no host program: the number of blocks, as `n` or `[x, y, z]`.'),
  block: attribute(extent, EXTENT, 'With no host program: the threads in a block, as `n` or `[x, y, z]`.'),
  sharedBytes: attribute(
    z.optional(count),
    'a whole number from 0 up',
    'With no host program: the bytes of dynamic shared memory for each block.',
  ),
  params: attribute(
    z.optional(z.array(z.union([text, z.pipe(exactNumber, z.transform(String))]))),
    'a list of numbers and strings, such as ["f32[1024]=iota", 1024], with any number past 2^53 in quotes',
    "With no host program: the kernel's parameters. Each is a scalar (`42`, `1.5`) or a buffer (`f32[1024]`, " +
      '`f32[1024]=1.5`, `f32[1024]=iota`, `i32[]=1,2,3`, `f32[1024]=@in.bin`, `@in.npy`). ' +
      'Add `,save=out.npy` to save a buffer afterwards.',
  ),
});

export type LaunchAttributes = z.output<typeof launchAttributes>;

/** Keys that editors put in every launch configuration. Those that start with two underscores are theirs too. */
const EDITOR_KEYS = new Set([
  ...['name', 'type', 'request', 'noDebug', 'presentation', 'internalConsoleOptions', 'debugServer'],
  ...['preLaunchTask', 'postDebugTask', 'preRestartTask', 'postRestartTask', 'serverReadyAction'],
  ...['suppressMultipleSessionWarning', 'windows', 'linux', 'osx'],
]);

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (const [i, letter] of [...a].entries()) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + +(letter !== b[j])));
    row = next;
  }
  return row[b.length];
}

function unknownKey(key: string): string {
  const names = Object.keys(launchAttributes.shape);
  const distance = (name: string): number => editDistance(key.toLowerCase(), name.toLowerCase());
  const nearest = names.reduce((best, name) => (distance(name) < distance(best) ? name : best));
  const advice = distance(nearest) <= 2 ? `Did you mean "${nearest}"?` : `The attributes are ${names.join(', ')}.`;
  return `There is no launch attribute "${key}". ${advice}`;
}

/** Checks a launch configuration or the options of a command. Throws a `UserError` that names every mistake. */
export function parseAttributes(given: object): LaunchAttributes {
  const values: Record<string, unknown> = { ...given };
  const mistakes = Object.keys(values)
    .filter((key) => !Object.hasOwn(launchAttributes.shape, key) && !EDITOR_KEYS.has(key) && !key.startsWith('__'))
    .map(unknownKey);
  for (const [key, type] of Object.entries(launchAttributes.shape)) {
    if (type.safeParse(values[key]).success) continue;
    const found = values[key] !== undefined ? `is ${JSON.stringify(values[key])}` : 'is missing';
    mistakes.push(`The launch attribute "${key}" ${found}. It must be ${expectations.get(type)?.expected}.`);
  }
  if (mistakes.length > 0) throw new UserError(mistakes.join('\n'));
  return launchAttributes.parse(values);
}
