import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A run that must end with status 0. */
export interface Job {
  readonly program: string;
  readonly args?: readonly string[];
  /** For a program with no host code. */
  readonly kernel?: string;
  /** Lines of the program that it never reaches. */
  readonly breakpoints?: readonly number[];
  /** The lines that it prints. */
  readonly lines?: number;
}

export interface Dimension {
  readonly what: string;
  /** Ten times the usual size. */
  readonly large: number;
  /** The faces that are measured unless others are asked for. All of them would take minutes. */
  readonly through: string;
  make(size: number, scratch: string): Job;
}

const SCALED = join(__dirname, '../programs/scaled.cu');
const PTX_HEADER = '.version 8.0\n.target sm_89\n.address_size 64\n';

function scaled(name: string): (size: number) => Job {
  return (size) => ({ program: SCALED, args: [name, `${size}`], lines: name.endsWith('Lines') ? size : 0 });
}

function ptxKernel(name: string): string {
  const step = (_: unknown, i: number): string => `\tmad.lo.s32 \t%r${i + 1}, %r${i}, 1664525, ${i};\n`;
  const body = Array.from({ length: 200 }, step).join('');
  return `.visible .entry ${name}()\n{\n\t.reg .b32 %r<201>;\n\tmov.u32 %r0, %tid.x;\n${body}\tret;\n}\n`;
}

function largeModule(megabytes: number, scratch: string): Job {
  const length = Math.ceil((megabytes * 1e6) / ptxKernel('k').length);
  const program = join(scratch, `module-${megabytes}.ptx`);
  writeFileSync(program, PTX_HEADER + Array.from({ length }, (_, i) => ptxKernel(`k${i}`)).join(''));
  return { program, kernel: `k${length - 1}` };
}

/** Each breakpoint is behind a test that every warp makes, so all of them are in code that is compiled and runs. */
function manyBreakpoints(count: number, scratch: string): Job {
  const head = ['__global__ void guarded(int never) {', '  int sum = 0;'];
  const guards = Array.from({ length: count }, (_, i) => [`  if (never == ${i})`, `    sum += ${i};`]);
  const tail = ['}', 'int main() { guarded<<<64, 256>>>(-1); return cudaDeviceSynchronize(); }'];
  const program = join(scratch, `guarded-${count}.cu`);
  writeFileSync(program, [...head, ...guards.flat(), ...tail].join('\n'));
  return { program, breakpoints: guards.map((_, i) => head.length + 2 * i + 2) };
}

export const DIMENSIONS: Record<string, Dimension> = {
  threads: { what: 'threads in a grid', large: 16_000_000, through: 'run,library', make: scaled('threads') },
  memory: { what: 'MiB read and written', large: 1024, through: 'run', make: scaled('memory') },
  launches: { what: 'launches', large: 100_000, through: 'run,dap', make: scaled('launches') },
  ptx: { what: 'MB of PTX', large: 60, through: 'run', make: largeModule },
  breakpoints: { what: 'breakpoints', large: 1000, through: 'dap,terminal', make: manyBreakpoints },
  printf: { what: 'lines from the device', large: 1_000_000, through: 'run,dap', make: scaled('deviceLines') },
  output: { what: 'lines from the host', large: 1_000_000, through: 'dap', make: scaled('hostLines') },
  managed: { what: 'turns on managed memory', large: 1000, through: 'run', make: scaled('managed') },
  calls: { what: 'nested calls', large: 400, through: 'run', make: scaled('calls') },
  allocations: { what: 'allocations, with copies', large: 20_000, through: 'run', make: scaled('allocations') },
};
