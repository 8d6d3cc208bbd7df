import { isAbsolute, normalize, sep } from 'node:path';
import type { Module } from '../../../emulator/index';
import { UserError } from '../../errors';
import { pcAt } from '../inspection/disassembly';
import type { Program } from '../inspection/program';
import { formatAddress } from '../lanes';

/** A relative path stands for each file whose path ends so. An address is one that the disassembly shows. */
export type BreakpointSite =
  { readonly path: string; readonly line: number } | { readonly functionName: string } | { readonly address: number };

/** The instructions of one module at which a breakpoint traps. */
export interface Placement {
  readonly pcs: readonly number[];
  /** The line that a line breakpoint moved to. */
  readonly line?: number;
  readonly inPtx?: boolean;
}

export function place(program: Program, module: Module, site: BreakpointSite): Placement | undefined {
  const { symbols, sources } = program;
  if ('functionName' in site) {
    const pcs = symbols.placesOfFunction(module, site.functionName.trim());
    return pcs.length > 0 ? { pcs } : undefined;
  }
  if ('address' in site) {
    const pc = pcAt(module, site.address);
    return pc === undefined ? undefined : { pcs: [pc] };
  }
  const ptxFile = sources.ptxFile(module);
  if (ptxFile && isNamed(program, ptxFile, site.path)) return placeInPtx(module, site.line);
  const found = namesOf(program, module, site.path).flatMap(
    (path) => symbols.placesOfLine(module, path, site.line) ?? [],
  );
  const nearest = nearestOf(found);
  return nearest.length > 0 ? { line: nearest[0].line, pcs: nearest.flatMap(({ pcs }) => pcs) } : undefined;
}

/** The pcs of a site in all the code that is loaded. Throws `UserError` if there are none. */
export function placeEverywhere(program: Program, site: BreakpointSite): number[] {
  const placements = nearestOf(program.modules.flatMap((module) => place(program, module, site) ?? []));
  if (placements.length === 0) throw new UserError(whyNotPlaced(program, site, 'device code'));
  return placements.flatMap(({ pcs }) => pcs);
}

/** A line can have code in one module and none in another, where the breakpoint would then have moved further. */
export function nearestOf<T extends Placement>(placements: readonly T[]): T[] {
  const nearest = Math.min(...placements.map(({ line = 0 }) => line));
  return placements.filter(({ line = 0 }) => line === nearest);
}

/** How a module's debug information names a file. */
function namesOf(program: Program, module: Module, path: string): string[] {
  return program.symbols.files(module).filter((name) => isNamed(program, name, path));
}

export function isNamed({ sources }: Program, file: string, path: string): boolean {
  return (
    sources.identify(file) === sources.identify(path) || (!isAbsolute(path) && file.endsWith(sep + normalize(path)))
  );
}

function placeInPtx(module: Module, line: number): Placement | undefined {
  for (const code of module.functions.values()) {
    const { instructions, endLine } = code.ptx.body;
    if (line < code.ptx.line || line > endLine) continue;
    for (const [index, instruction] of instructions.entries()) {
      const pc = instruction.line >= line ? code.pcOf(index) : undefined;
      if (pc !== undefined) return { line: instruction.line, pcs: [pc], inPtx: true };
    }
  }
  return undefined;
}

export function whyNotPlaced(program: Program, site: BreakpointSite, code = 'code'): string {
  if ('functionName' in site) return `No function in the program's ${code} is named ${site.functionName}.`;
  if ('address' in site) return `There is no instruction at ${formatAddress(site.address)} that can ever run.`;
  if (/\.ptx$/i.test(site.path)) return 'This line is in no function of the PTX that is running.';
  const known = program.modules.some((module) => namesOf(program, module, site.path).length > 0);
  if (known) return `This line has no ${code}.`;
  const bare = program.modules.every(({ ptx }) => ptx.files.size === 0);
  if (bare) return `No ${code} with line information is on this line. If there is any, build it with nvcc -g -G.`;
  return `No ${code} comes from this line of this file.`;
}
