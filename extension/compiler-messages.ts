export interface CompilerMessage {
  readonly path: string;
  /** Both count from 1. */
  readonly line: number;
  readonly column: number | undefined;
  readonly severity: 'error' | 'warning';
  readonly text: string;
}

/** nvcc writes `a.cu(3): error: …` or `a.cu(3): warning #177-D: …`, and host compilers `a.cu:3:7: fatal error: …`. */
const MESSAGE =
  /^(\S.*?)(?:\((\d+)\)|:(\d+)(?::(\d+))?): (?:fatal |catastrophic )?(error|warning)(?: #[\w-]+)?: (.*)$/gim;

export function compilerMessages(output: string): CompilerMessage[] {
  return [...output.matchAll(MESSAGE)].map(([, path, nvccLine, line, column, severity, text]) => ({
    path,
    line: Number(nvccLine ?? line),
    column: column === undefined ? undefined : Number(column),
    severity: severity.toLowerCase() === 'error' ? 'error' : 'warning',
    text,
  }));
}
