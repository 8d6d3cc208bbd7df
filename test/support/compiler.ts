import { findNvcc, INSTALL_NVCC } from '../../adapter/host/build/toolchain';
import { findGdb, INSTALL_GDB } from '../../adapter/host/gdb/find';

/** The path of nvcc, where `.cu` files can be built. */
export const NVCC = process.platform === 'linux' ? findNvcc(process.env) : undefined;

/** Call inside a `describe`: skips its tests where there is no compiler, and says how to get one. */
export function needsCompiler(): void {
  before(function () {
    if (NVCC) return;
    console.log(`    Skipped: these tests need nvcc, on Linux or WSL. Install it with: ${INSTALL_NVCC}`);
    this.skip();
  });
}

/** Likewise for gdb. */
export function needsGdb(): void {
  before(function () {
    if (findGdb(process.env)) return;
    console.log(`    Skipped: these tests need gdb. Install it with: ${INSTALL_GDB}`);
    this.skip();
  });
}
