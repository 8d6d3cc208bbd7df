import type { DeviceFunction, PtxModule } from '../../../../emulator/index';

/** Searches the text of a kernel's module, once. */
function trait(pattern: RegExp): (kernel: DeviceFunction) => boolean {
  const answers = new WeakMap<PtxModule, boolean>();
  return ({ module: { ptx } }) => {
    if (!answers.has(ptx)) answers.set(ptx, pattern.test(ptx.text));
    return answers.get(ptx)!;
  };
}

/** Such a kernel may update memory that the host is updating too. */
export const hasSystemAtomics = trait(/\b(atom|red)(\.\w+)*?\.sys\b/);

/** Cooperative groups find the grid's barrier through these registers. */
export const maySyncGrid = trait(/%envreg[12]\b/);
