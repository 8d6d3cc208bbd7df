import type { DeviceFunction, PtxModule } from '../../../emulator/index';

const SYSTEM_ATOMIC = /\b(atom|red)(\.\w+)*?\.sys\b/;
const answers = new WeakMap<PtxModule, boolean>();

/** Whether a kernel's module has an atomic of system scope, and so may update memory that the host is updating too. */
export function hasSystemAtomics({ module: { ptx } }: DeviceFunction): boolean {
  if (!answers.has(ptx)) answers.set(ptx, SYSTEM_ATOMIC.test(ptx.text));
  return answers.get(ptx)!;
}
