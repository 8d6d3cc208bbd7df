import { sourceLines } from '../../host/index';

function linesOf(path: string): string[] {
  return sourceLines(path)
    .join('\n')
    .replace(/\/\/.*|\/\*[^]*?\*\//g, (comment) => comment.replace(/[^\n]/g, ''))
    .split('\n');
}

function isForDeviceOnly(declaration: string): boolean {
  return /\b__(global|device)__\b/.test(declaration) && !/\b__host__\b/.test(declaration);
}

/** With the line before, if the declaration begins there. */
function declarationAt(lines: readonly string[], index: number): string {
  const before = lines[index - 1] ?? '';
  return /^\s*#|[;{}]\s*$/.test(before) ? lines[index] : `${before} ${lines[index]}`;
}

/**
 * Whether the source plainly says that a line is not host code: it lies, by indentation, in a `__global__` or
 * `__device__` function. This decides only whether to start gdb, so a doubt costs time and nothing else.
 */
export function isDeviceLine(path: string, line: number): boolean {
  if (/\.ptx$/i.test(path)) return true;
  const lines = linesOf(path);
  let indent = Infinity;
  for (let index = Math.min(line, lines.length) - 1; index >= 0 && indent > 0; index--) {
    const [, space, text] = /^(\s*)(.*)/.exec(lines[index])!;
    if (/^(#|\{?\s*$|\w+:\s*$)/.test(text) || space.length >= indent || (text.startsWith('}') && index < line - 1))
      continue;
    // A closing brace on the line itself belongs to what opened at its own depth.
    if (/^\};?\s*$/.test(text) && index === line - 1) indent = space.length + 1;
    else if (!isForDeviceOnly(declarationAt(lines, index))) indent = space.length;
    // The line on which a device lambda begins, or a whole function stands, may have host code too.
    else return index < line - 1 || !/\]\s*(\(.*\)\s*)?__device__/.test(text);
  }
  return false;
}

/** Whether these sources declare a function of this name for the device, and none for the host. */
export function isDeviceFunction(paths: readonly string[], name: string): boolean {
  const word = /(\w+)\s*(?:[<(].*)?$/.exec(name)?.[1];
  if (!word) return false;
  const declares = new RegExp(`^(?!\\s*(return|else)\\b)[^=(;]*\\w[\\s*&>]+${word}\\s*\\(`);
  const declarations = paths.flatMap((path) => {
    const lines = linesOf(path);
    return lines.flatMap((text, index) => (declares.test(text) ? declarationAt(lines, index) : []));
  });
  return declarations.length > 0 && declarations.every(isForDeviceOnly);
}
