import type { ProgramRequest } from '../target';

/** With every optimiser pass after the first skipped, each variable stays in one stack slot for its whole life. */
const DEBUG_FLAGS = ['-G', '-Xcicc', '--Xopt', '-Xcicc', '-opt-bisect-limit=1'];
/**
 * So that a call's line can be found: given DWARF 5, the addr2line of binutils 2.40 names the wrong file for templates,
 * and a tail call leaves no frame.
 */
const HOST_DEBUG_FLAGS = ['-g', '-Xcompiler=-gdwarf-4,-fno-optimize-sibling-calls'];
const CHOOSES_LEVEL = /^(-O\d?|--optimize(=.*)?)$/;
const CHOOSES_TARGET = /^--?(arch|gpu-architecture|gencode|generate-code|code|gpu-code)(=|$)/;
/** Options for machine code, which we never run. Some of them do not go with -G. */
const TUNES_PTXAS = /^--?(Xptxas|ptxas-options|dopt)(=|$)/;
const CHOOSES_DEBUGGING = /^--?(G|device-debug|lineinfo|generate-line-info|dlto|lto|dlink-time-opt)$/;

export type BuildKind = Pick<ProgramRequest, 'arch' | 'optimize'>;

/** Our flags, followed by the user's. A target or a level of optimisation among those replaces ours. */
export function withOurFlags(userFlags: readonly string[], { arch = 'sm_89', optimize }: BuildKind): string[] {
  // A real architecture runs ptxas, which rejects what no GPU would run. The PTX is embedded all the same.
  const target = userFlags.some((arg) => CHOOSES_TARGET.test(arg)) ? [] : [`-arch=${arch}`];
  const level = userFlags.some((arg) => CHOOSES_LEVEL.test(arg)) ? [] : ['-O2'];
  return [
    ...HOST_DEBUG_FLAGS,
    ...(optimize ? [...level, '-lineinfo'] : DEBUG_FLAGS),
    ...target,
    '-no-compress',
    ...userFlags,
  ];
}

/** The arguments of a command in the user's own build, less those that choose what we have to choose. */
export function withoutRivalFlags(args: readonly string[]): string[] {
  const kept = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    if (CHOOSES_TARGET.test(arg) || TUNES_PTXAS.test(arg)) index += arg.includes('=') ? 0 : 1;
    // The value of -Xcompiler and its like is another program's.
    else if (/^(-X[a-z]+|--[a-z]+-options)$/.test(arg)) kept.push(...args.slice(index, ++index + 1));
    else if (!CHOOSES_DEBUGGING.test(arg)) kept.push(arg);
  }
  return kept;
}

/** Less the lines that skipping the optimiser's passes prints. */
export function withoutNoise(diagnostics: string): string {
  return diagnostics.replace(/^BISECT: .*\n/gm, '');
}
