import type { BuildContext } from '../build/tool';
import { compileC } from './build';
import { shimSource } from './generate';

/** Gives a folder with a `libcuda.so` to link against. What it links still runs on a real driver. */
export function buildDriverStub(context: BuildContext): Promise<string> {
  const names = new Set(shimSource().match(/\bcu[A-Z]\w+/g));
  const files = { 'stub.c': [...names].map((name) => `void ${name}(void) {}\n`).join('') };
  return compileC(context, files, [['stub.c', '-o', 'libcuda.so', '-Wl,-soname,libcuda.so.1']]);
}
