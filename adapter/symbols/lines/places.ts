import type { SourceLocation } from '../../../emulator/index';
import { cached } from '../lazy';
import { matchesFunction, partsOf } from '../names';
import type { FunctionMap, Instance } from './function-map';
import type { ModuleMap } from './module-map';
import { realPath } from './paths';

/** The lines that one function or inlined copy has in one file. */
interface Span {
  readonly code: FunctionMap;
  readonly instance: Instance;
  first: number;
  last: number;
  /** For each line, its instructions, in runs that each get a stop of their own. */
  readonly stops: Map<number, number[][]>;
}

const isOptimised = ({ code }: FunctionMap): boolean => !code.module.ptx.target.includes('debug');

function spansOfPtx(module: ModuleMap): Span[] {
  return module.allFunctions().map((code) => {
    const stops = new Map<number, number[][]>();
    code.body.instructions.forEach(({ line }, index) => cached(stops, line, () => [[] as number[]])[0].push(index));
    return { code, instance: code.instance, first: code.code.ptx.line, last: code.body.endLine, stops };
  });
}

/**
 * In a debug build a line stops once, where it begins. Optimisation copies and moves code, so there it stops in each
 * basic block that has some of it.
 */
function spansOfFunction(code: FunctionMap, real: string): Span[] {
  const { instructions, labels } = code.body;
  const optimised = isOptimised(code);
  const targets = new Set(Array.from(labels.values(), ({ index }) => index));
  const spans = new Map<Instance, Span>();
  let blockStart = 0;
  for (let index = 0; index < instructions.length; index++) {
    if (optimised && (targets.has(index) || instructions[index - 1]?.opcode.startsWith('bra'))) blockStart = index;
    for (const { instance, source } of code.levelsAt(index)) {
      if (!source || !code.module.leadsTo(source.path, real)) continue;
      const { line } = source;
      const span = cached(spans, instance, () => ({
        code,
        instance,
        first: instance.firstLine ?? line,
        last: line,
        stops: new Map(),
      }));
      [span.first, span.last] = [Math.min(span.first, line), Math.max(span.last, line)];
      if (index < code.bodyStart()) continue;
      const runs = cached(span.stops, line, () => [] as number[][]);
      if (runs.length > 0 && runs.at(-1)![0] >= blockStart) runs.at(-1)!.push(index);
      else runs.push([index]);
    }
  }
  return [...spans.values()];
}

function spansOfSource(module: ModuleMap, real: string): Span[] {
  const files = new Set(
    [...module.module.ptx.files.keys()].filter((file) => module.leadsTo(module.pathOf(file), real)),
  );
  if (files.size === 0) return [];
  const mentions = (location: SourceLocation | undefined): boolean =>
    location !== undefined && (files.has(location.file) || mentions(location.inlinedAt));
  return module
    .allFunctions()
    .filter(({ body }) => body.instructions.some(({ source }) => mentions(source)))
    .flatMap((code) => spansOfFunction(code, real));
}

/** The backward jump, if any, of a loop that has its test in this run and its body on other lines. */
function loopOf({ code, stops }: Span, run: readonly number[]): { test: number; jump: number } | undefined {
  const loop = code.backwardJumps().findLast(({ test }) => run.includes(test));
  if (!loop) return undefined;
  const inLoop = (index: number): boolean => loop.test < index && index < loop.jump;
  return [...stops.values()].flat().some((other) => other !== run && other.some(inLoop)) ? loop : undefined;
}

/** Where a run begins. The header of a loop stops on every round: at its increment, or else at its test. */
function stopsOfRun(span: Span, run: readonly number[]): number[] {
  const { code, body } = span.code;
  const reachable = run.filter((index) => code.pcOf(index) !== undefined);
  const loop = isOptimised(span.code) ? undefined : loopOf(span, run);
  if (!loop) return reachable.slice(0, 1);
  let increment: number | undefined;
  for (let index = loop.jump; run.includes(index); index--)
    if (!body.instructions[index].opcode.startsWith('bra')) increment = index;
  return increment === undefined ? [loop.test] : [reachable[0], increment].filter((index) => reachable.includes(index));
}

function pcsOfLine(span: Span, line: number): number[] {
  return (span.stops.get(line) ?? [])
    .flatMap((run) => stopsOfRun(span, run))
    .flatMap((index) => span.code.code.pcOf(index) ?? []);
}

/** The code that copies a capture has the line of its use in the lambda. A breakpoint there means the lambda alone. */
function ownersOf(spans: readonly Span[], line: number): Span[] {
  const having = spans.filter(({ stops }) => stops.has(line));
  const nesting = ({ instance }: Span): number =>
    partsOf(instance.symbol).filter((part) => part.startsWith('{')).length;
  const deepest = Math.max(0, ...new Set(having.filter(({ first }) => first < line).map(nesting)));
  return deepest === 0 ? having : having.filter((span) => nesting(span) >= deepest);
}

const spansByFile = new WeakMap<ModuleMap, Map<string, Span[]>>();

export function placesOfLine(
  module: ModuleMap,
  path: string,
  wanted: number,
): { line: number; pcs: number[] } | undefined {
  const real = realPath(path);
  const files = cached(spansByFile, module, () => new Map<string, Span[]>());
  const all = cached(files, real, () =>
    module.leadsTo(module.ptxPath, real) ? spansOfPtx(module) : spansOfSource(module, real),
  );
  // A line outside every span is host code, or a function that the program does not use.
  const spans = all.filter(({ first, last }) => first <= wanted && wanted <= last);
  const end = spans.reduce((most, { last }) => Math.max(most, last), 0);
  for (let line = wanted; line <= end; line++) {
    if (!spans.some(({ stops }) => stops.has(line))) continue;
    const pcs = new Set(ownersOf(all, line).flatMap((span) => pcsOfLine(span, line)));
    if (pcs.size > 0) return { line, pcs: [...pcs] };
  }
  return undefined;
}

export function placesOfFunction(module: ModuleMap, name: string): number[] {
  const verdicts = new Map<string, boolean>();
  const matches = (symbol: string): boolean => cached(verdicts, symbol, () => matchesFunction(symbol, name));
  const pcs = module.allFunctions().flatMap((code) => {
    const starts = [...code.inlinedCopies()].filter(([{ symbol }]) => matches(symbol)).map(([, index]) => index);
    if (matches(code.code.name)) starts.push(code.bodyStart());
    return starts.map((index) => code.pcFrom(index));
  });
  return [...new Set(pcs)];
}
