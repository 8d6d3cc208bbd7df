import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { cached } from '../lazy';

/** Where compilers and toolkits usually keep their headers. These also match in PTX from another machine. */
const SYSTEM_FOLDERS = [
  /^\/usr\/(include|lib|lib64)\//,
  /^\/(usr\/local|opt)\/cuda[-\d.]*\/include\//,
  /\/targets\/\w+-linux\/include\//,
  /\/(include\/c\+\+|lib\/gcc|lib\/clang|sysroot\/usr\/include)\//,
  /[\\/]CUDA[\\/]v[\d.]+[\\/]/,
];

const toolkitFolders = new Map<string, boolean>();

function isInToolkit(folder: string): boolean {
  return cached(toolkitFolders, folder, () => {
    return (
      existsSync(join(folder, 'crt/host_defines.h')) || (dirname(folder) !== folder && isInToolkit(dirname(folder)))
    );
  });
}

/** Whether a file belongs to the CUDA toolkit or the system, and not to the user. */
export function isSystemPath(path: string): boolean {
  return SYSTEM_FOLDERS.some((pattern) => pattern.test(path)) || isInToolkit(dirname(path));
}

/** One spelling for all the symbolic links to a file. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return normalize(path);
  }
}

/** The path in a `.file` directive, which counts from the PTX file's folder if it is relative. */
export function sourcePath(file: string, ptxPath: string): string {
  if (/^[A-Z]:[\\/]/i.test(file)) return file;
  const path = isAbsolute(file) ? file : `${dirname(ptxPath)}/${file}`;
  // After a symbolic link, `..` leads somewhere else than it seems to.
  const real = realPath(path);
  return realPath(normalize(path)) === real ? normalize(path) : real;
}
