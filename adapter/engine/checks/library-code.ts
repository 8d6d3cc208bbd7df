import type { Violation } from '../../../emulator/index';
import { isSystemPath, type Symbols } from '../../symbols/index';

const isAlgorithm = (path: string): boolean => isSystemPath(path) && /[\\/](?:cub|thrust)[\\/]/.test(path);

/**
 * Thrust and CUB knowingly compare the spare cells of a partial tile, and order work in place by flags alone. Nobody
 * can mend that, and the results are right. What involves the user's own code or data is still reported.
 */
export function isLibraryBusiness({ kind, stack, related: [other] }: Violation<unknown>, symbols: Symbols): boolean {
  if (!other || (kind !== 'data-race' && kind !== 'uninitialized-value')) return false;
  const [here, there] = [stack, other.stack].map((pcs) =>
    pcs.flatMap((pc) => symbols.framesAt(pc)).flatMap(({ source }) => source?.path ?? []),
  );
  const inLibrary = (paths: readonly string[]): boolean => {
    const user = paths.findIndex((path) => !isSystemPath(path));
    return paths.slice(0, user < 0 ? undefined : user).some(isAlgorithm);
  };
  const onlyLibrary = (paths: readonly string[]): boolean => inLibrary(paths) && paths.every(isSystemPath);
  if (kind === 'data-race') return onlyLibrary(here) && onlyLibrary(there);
  // A user's comparison may be handed a spare cell of a kernel that is the library's.
  return !other.fromGlobal && inLibrary(there) && (inLibrary(here) || onlyLibrary(there));
}
