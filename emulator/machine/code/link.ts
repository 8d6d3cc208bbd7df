import { PtxError } from '../../ptx/error';
import type { Linkage, PtxFunction, PtxModule, Variable } from '../../ptx/syntax';

type Definition = PtxFunction | Variable;

/** Which of two definitions of a name is kept. Of two equally weak ones, the first. */
const STRENGTH: Record<Linkage, number> = { internal: 0, extern: 0, weak: 1, common: 2, visible: 3 };

function definitionsIn({ functions, variables }: PtxModule): Definition[] {
  const all = [...[...functions.values()].filter(({ body }) => body), ...variables.values()];
  return all.filter(({ linkage }) => STRENGTH[linkage] > 0);
}

function replaces(next: Definition, kept: Definition): boolean {
  if (next.linkage !== kept.linkage) return STRENGTH[next.linkage] > STRENGTH[kept.linkage];
  return next.linkage === 'common' && 'size' in next && 'size' in kept && next.size > kept.size;
}

/** The one definition that each name has across modules which are linked together. Throws `PtxError`. */
export function resolveNames(modules: readonly PtxModule[]): ReadonlyMap<string, Definition> {
  const chosen = new Map<string, Definition>();
  for (const module of modules) {
    for (const next of definitionsIn(module)) {
      const kept = chosen.get(next.name);
      if (kept?.linkage === 'visible' && next.linkage === 'visible') {
        const first = modules.find((other) => definitionsIn(other).includes(kept))!;
        throw new PtxError(`${next.name} is already defined in ${first.name}`, module.name, next);
      }
      if (!kept || replaces(next, kept)) chosen.set(next.name, next);
    }
  }
  return chosen;
}
