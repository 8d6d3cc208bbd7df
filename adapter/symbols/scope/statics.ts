import type { PlacedVariable, Variable } from '../../../emulator/index';
import { inMemory, referent, type Operand } from '../expression/operand';
import { cached, lazy } from '../lazy';
import type { ModuleMap } from '../lines/module-map';
import { partsOf } from '../names';
import { arrayOf, typeOfPtx, type Type } from '../types';

/** Strings, virtual tables, initialisers and the toolkit's own objects. */
const COMPILER_MADE = /^(\$|__unnamed_|__const[_$]|__cudart_|__T\d|_ZT[VTCIS]|_ZGV)|\$\d+$/;
const LIBRARY_NAMESPACES = ['cuda', 'thrust', 'cub', 'std', 'cooperative_groups'];

export function declaredType({ type, dimensions }: Variable): Type {
  return dimensions.reduceRight<Type>(arrayOf, typeOfPtx(type));
}

/** A variable in shared, global or constant memory. */
export class StaticVariable {
  readonly symbol: string;
  /** The namespaces or the function around its name, and then the name. */
  readonly parts = lazy(() => partsOf(this.symbol));

  constructor(
    private readonly module: ModuleMap,
    readonly placed: PlacedVariable,
  ) {
    this.symbol = placed.declaration.name;
  }

  get inFunction(): boolean {
    return this.symbol.startsWith('_ZZ');
  }

  get name(): string {
    return this.inFunction ? this.parts().at(-1)! : this.parts().join('::');
  }

  get hidden(): boolean {
    if (COMPILER_MADE.test(this.symbol)) return true;
    const parts = this.parts();
    return this.placed.declaration.space !== 'shared' && parts.length > 1 && LIBRARY_NAMESPACES.includes(parts[0]);
  }

  /** An `extern __shared__` array has the length that the launch gave it. */
  operand(dynamicSharedBytes: number): Operand {
    const { declaration, address } = this.placed;
    let type = this.module.info.staticType(this.symbol) ?? declaredType(declaration);
    if (type.kind === 'array' && type.length === 0 && type.element.size > 0) {
      const bytes = declaration.size || (declaration.space === 'shared' ? dynamicSharedBytes : 0);
      type = arrayOf(type.element, Math.floor(bytes / type.element.size));
    }
    return referent(inMemory(type, () => address, true));
  }
}

const statics = new WeakMap<ModuleMap, Map<string, StaticVariable>>();

/** By PTX name. */
export function staticsOf(module: ModuleMap): ReadonlyMap<string, StaticVariable> {
  return cached(statics, module, () => {
    const variableOf = (placed: PlacedVariable): StaticVariable => {
      const definer = module.definerOf(placed.declaration);
      return definer === module ? new StaticVariable(module, placed) : staticsOf(definer).get(placed.declaration.name)!;
    };
    return new Map(Array.from(module.module.variables, ([name, placed]) => [name, variableOf(placed)]));
  });
}
