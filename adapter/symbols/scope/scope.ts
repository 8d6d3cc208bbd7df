import type { Launch } from '../../../emulator/index';
import { pointee } from '../expression/access';
import { CONSTANTS, THREAD_NAMES } from '../expression/built-in-names';
import { builtInType } from '../expression/built-in-types';
import type { Names } from '../expression/compile';
import { attempt, Problem } from '../expression/error';
import { FUNCTIONS } from '../expression/functions';
import { fromBits, memberNamed, type Operand } from '../expression/operand';
import { lazy } from '../lazy';
import type { ModuleMap } from '../lines/module-map';
import { endsWithParts, partsOf } from '../names';
import { memberNames, UNSIGNED, type Type } from '../types';
import { declaredInPtx, localsAt, type Local, type Site } from './locals';
import { registerNamed, registerNames, registerOperand } from './registers';
import { staticsOf, type StaticVariable } from './statics';

/** What names mean at a place in device code or, with no site, outside all of it. */
export class Scope implements Names {
  constructor(
    private readonly modules: readonly ModuleMap[],
    readonly site?: Site,
    /** Unknown to a condition, which outlives launches. */
    private readonly launch?: Launch,
  ) {}

  /** The parameters, then the rest, outermost first. In a lambda its captures stand in for `this`. */
  readonly locals = lazy(() => {
    const all = this.site ? localsAt(this.site).flatMap(withCaptures).map(withPackIndex) : [];
    return all.sort((a, b) => Number(b.parameter) - Number(a.parameter));
  });

  /** A thread sees the shared variables of its own kernel only. */
  readonly statics = lazy(() => {
    const reachable = this.launch?.kernel.sharedVariables.map(({ declaration }) => declaration.name);
    const seen = ({ symbol, placed }: StaticVariable): boolean =>
      placed.declaration.space !== 'shared' || (reachable?.includes(symbol) ?? this.site !== undefined);
    return [...new Set(this.modules.flatMap((module) => [...staticsOf(module).values()]))].filter(seen);
  });

  operandOf(variable: StaticVariable): Operand {
    return variable.operand(this.launch?.shape.sharedBytes ?? 0);
  }

  value(name: string): Operand {
    const found = this.find(name);
    if (found) return found;
    if (THREAD_NAMES.has(name)) throw new Problem(`'${name}' needs a device thread. Select one first`);
    if (name.startsWith('%')) throw new Problem(`This function has no register ${name}`);
    if (this.local(`${name}#0`)) throw new Problem(`'${name}' is a pack. Name one of it, such as ${name}#0`);
    const later = this.site?.level.blocks.flatMap((block) => block.declarations()).find((other) => other.name === name);
    if (later) throw new Problem(`'${name}' does not exist yet: line ${later.line} declares it`);
    const bare = this.site?.level.blocks.length === 0 ? '. This code has no debug information for its variables' : '';
    throw new Problem(`Nothing named '${name}' is in scope${bare}`);
  }

  type(name: string): Type | undefined {
    if (this.locals().some((local) => local.name === name) || this.selfMember(name)) return undefined;
    const described = this.modules.flatMap(({ info }) => info.typesNamed(name));
    const [first] = described;
    if (!first || name.startsWith('std::')) return builtInType(name) ?? first;
    const layout = (type: Type): string => `${type.kind} ${type.size} ${memberNames(type).join()}`;
    if (described.some((type) => layout(type) !== layout(first)))
      throw new Problem(`Several types are named '${name}', and the debug information does not tell them apart`);
    return first;
  }

  /** For completion. */
  allNames(): string[] {
    const self = this.self();
    return [
      ...this.locals().map(({ name }) => name),
      ...(self ? memberNames(self.type) : []),
      ...this.statics().flatMap((variable) => (variable.hidden ? [] : variable.name)),
      ...this.modules.flatMap(({ info }) => info.enums().flatMap((type) => type.enumerators!.map(({ name }) => name))),
      ...(this.site ? [...THREAD_NAMES.keys(), ...registerNames(this.site.code.body)] : []),
      ...CONSTANTS.keys(),
      ...FUNCTIONS.keys(),
    ];
  }

  register(name: string): Operand | undefined {
    const { site } = this;
    const register = site && registerNamed(site.code.body, name, site.index);
    return register && registerOperand(site.code, register, site.pc);
  }

  private find(name: string): Operand | undefined {
    return (
      this.local(name) ??
      this.selfMember(name) ??
      (this.site && THREAD_NAMES.get(name)) ??
      this.register(name) ??
      this.static(name) ??
      this.enumerator(name) ??
      CONSTANTS.get(name) ??
      this.special(name) ??
      this.declaredInPtx(name) ??
      (name.startsWith('$') ? this.find(`%${name.slice(1)}`) : undefined)
    );
  }

  private local(name: string): Operand | undefined {
    const local = this.locals().findLast((candidate) => candidate.name === name);
    const variable = local?.static && this.statics().find(({ symbol }) => symbol === local.static);
    return variable ? this.operandOf(variable) : local?.static ? undefined : local?.operand();
  }

  private declaredInPtx(name: string): Operand | undefined {
    return (
      this.site &&
      declaredInPtx(this.site.code)
        .find((local) => local.name === name)
        ?.operand()
    );
  }

  private self(): Operand | undefined {
    const self = this.local('this');
    return self?.type.kind === 'pointer' ? attempt(() => pointee(self)) : self;
  }

  private selfMember(name: string): Operand | undefined {
    const self = this.self();
    return self && memberNamed(self, name);
  }

  /** Such as `%lanemask_lt`. Which of them exist is the machine's business. */
  private special(name: string): Operand | undefined {
    if (!this.site || !/^%(lanemask_(eq|lt|le|gt|ge)|n?smid|nwarpid|gridid|\w+_smem_size)$/.test(name))
      return undefined;
    const load: Operand['load'] = ({ warp, lane }) => {
      const value = warp!.special(lane, name);
      if (value === undefined) throw new Problem(`${name} cannot be read here`);
      return value;
    };
    return { type: UNSIGNED, uniform: false, load };
  }

  /** C++ looks from the innermost namespace outwards. Failing that, a name that only one variable has will do. */
  private static(name: string): Operand | undefined {
    const typed = name.replace(/^::/, '').split('::');
    const named = this.statics().filter((variable) => {
      return (
        variable.symbol.includes(typed.at(-1)!) && (variable.symbol === name || endsWithParts(variable.parts(), typed))
      );
    });
    if (named.length === 0) return undefined;
    const here = this.site && !name.startsWith('::') ? partsOf(this.site.level.instance.symbol) : [];
    const closeness = (variable: StaticVariable): number => {
      const around = variable.parts().slice(0, -typed.length);
      return around.every((part, i) => part === here[i]) ? around.length : -1;
    };
    const best = Math.max(...named.map(closeness));
    const closest = named.filter((variable) => closeness(variable) === best);
    if (closest.length === 1) return this.operandOf(closest[0]);
    const choices = closest.map((variable) => `${variable.parts().join('::')} (${variable.symbol})`);
    throw new Problem(`'${name}' could be ${choices.join(' or ')}`);
  }

  private enumerator(name: string): Operand | undefined {
    const typed = name.replace(/^::/, '').split('::');
    const found = this.modules
      .flatMap(({ info }) => info.enums())
      .flatMap((type) => type.enumerators!.map((enumerator) => ({ type, ...enumerator })))
      .filter(({ type, name: full }) =>
        [full, `${type.name}::${full}`].some((way) => endsWithParts(way.split('::'), typed)),
      );
    const match = found.find((candidate) => candidate.name === typed.join('::')) ?? found.at(0);
    if (match?.name !== typed.join('::') && found.some(({ value }) => value !== match!.value))
      throw new Problem(`'${name}' could be ${found.map((candidate) => candidate.name).join(' or ')}`);
    return match && fromBits(match.type, match.value);
  }
}

/** The compiler gives every parameter of a pack the same name. As in gdb, they become `xs#0`, `xs#1` and so on. */
function withPackIndex(local: Local, _: number, all: readonly Local[]): Local {
  const pack = local.parameter ? all.filter(({ name, parameter }) => parameter && name === local.name) : [];
  return pack.length > 1 ? { ...local, name: `${local.name}#${pack.indexOf(local)}` } : local;
}

function withCaptures(local: Local): Local[] {
  const self = local.name === 'this' ? local.operand() : undefined;
  if (self?.type.kind !== 'pointer' || self.type.target.kind !== 'struct' || !self.type.target.lambda) return [local];
  return self.type.target.members().map((member) => ({
    name: member.name,
    key: member,
    parameter: false,
    line: local.line,
    operand: () => memberNamed(pointee(self), member.name)!,
  }));
}
