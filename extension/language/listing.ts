import { sourcePath, realPath } from '../../adapter/symbols/lines/paths';
import { parsePtx, type SourceLocation } from '../../emulator/index';

/** For each line of a source, the lines of PTX that come from it or from what it inlines. Both count from 1. */
export function ptxLinesOf(ptx: string, source: string): Map<number, number[]> {
  const { files, functions } = parsePtx(ptx, source);
  const wanted = realPath(source);
  const numbers = new Set(
    [...files].filter(([, path]) => realPath(sourcePath(path, source)) === wanted).map(([n]) => n),
  );
  const lines = new Map<number, Set<number>>();
  for (const instruction of [...functions.values()].flatMap(({ body }) => body?.instructions ?? [])) {
    for (let place: SourceLocation | undefined = instruction.source; place; place = place.inlinedAt) {
      if (numbers.has(place.file)) lines.set(place.line, (lines.get(place.line) ?? new Set()).add(instruction.line));
    }
  }
  return new Map([...lines].map(([line, found]) => [line, [...found].sort((a, b) => a - b)]));
}

/** The PTX that nvcc embeds has lost its indentation. Labels stay at the margin, and no line moves. */
export function indented(ptx: string): string {
  let depth = 0;
  return ptx.replace(/^[ \t]*(.+)/gm, (_, line: string) => {
    const code = line.replace(/"(?:[^"\\]|\\.)*"|\/\/.*/g, '');
    const margin = /^[\w$]+:$/.test(line) ? 0 : depth - Number(/^[})]/.test(code));
    depth += code.split(/[{(]/).length - code.split(/[})]/).length;
    return '    '.repeat(Math.max(margin, 0)) + line;
  });
}
