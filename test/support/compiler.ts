import { findNvcc, findOnPath, INSTALL_NVCC } from '../../adapter/host/build/toolchain';
import { findGdb, INSTALL_GDB } from '../../adapter/host/gdb/find';

/** The path of nvcc, where `.cu` files can be built. */
export const NVCC = process.platform === 'linux' ? findNvcc(process.env) : undefined;

function needs(found: unknown, what: string, install: string): void {
  before(function () {
    if (found) return;
    console.log(`    Skipped: these tests need ${what}. Install it with: ${install}`);
    this.skip();
  });
}

/** Call inside a `describe`: skips its tests where there is no compiler, and says how to get one. */
export function needsCompiler(): void {
  needs(NVCC, 'nvcc, on Linux or WSL', INSTALL_NVCC);
}

/** Likewise for gdb. */
export function needsGdb(): void {
  needs(findGdb(process.env), 'gdb', INSTALL_GDB);
}

/** Likewise for a compiler with make and CMake. */
export function needsBuildTools(): void {
  needsCompiler();
  for (const tool of ['make', 'cmake']) needs(findOnPath(tool, process.env), tool, `sudo apt install ${tool}`);
}
