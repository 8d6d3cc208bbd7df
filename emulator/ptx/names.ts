import type { Specifiers } from './declarations';
import type { Scanner } from './scanner';
import type { Label, Operand, Position, PtxFunction, Register, ScopeListener, Variable } from './syntax';
import type { TypeName } from './types';

export interface ModuleNames {
  readonly functions: ReadonlyMap<string, PtxFunction>;
  readonly variables: ReadonlyMap<string, Variable>;
  readonly listener: ScopeListener | undefined;
}

const SPECIAL_REGISTER = new RegExp(
  '^%(?:n?(?:tid|ctaid|clusterid|warpid|smid)|laneid|gridid|lanemask_(?:eq|l[et]|g[et])|clock(?:64|_hi)?|' +
    'pm[0-7](?:_64)?|envreg\\d+|globaltimer(?:_lo|_hi)?|\\w+_smem_(?:size|offset\\w*)|cluster_\\w+|' +
    'is_explicit_cluster|current_graph_exec)(?:\\.[xyzw])?$',
);

/** A name that only a label can still give a meaning to, since labels may follow their uses. */
interface Pending extends Position {
  readonly label: { -readonly [Key in keyof Label]: Label[Key] };
}

class Scope {
  readonly names = new Map<string, Operand>();
  /** Registers come into being when an instruction names them, so that `%r<1000000>` costs nothing. */
  readonly ranges = new Map<string, Specifiers & { count: number }>();
  readonly singles = new Map<string, Specifiers>();
  readonly labels = new Map<string, Label>();
  readonly pending: Pending[] = [];

  constructor(readonly outer: Scope | undefined) {}

  declarationOf(name: string): Specifiers | undefined {
    const single = this.singles.get(name);
    if (single || this.ranges.size === 0) return single;
    for (let split = name.length - 1; split > 0 && name[split] >= '0' && name[split] <= '9'; split--) {
      const range = this.ranges.get(name.slice(0, split));
      if (range && Number(name.slice(split)) < range.count) return range;
    }
    return undefined;
  }
}

/** What each name means inside one function. */
export class Names {
  readonly registers: Register[] = [];
  readonly references = new Set<string>();
  private scope = new Scope(undefined);

  constructor(
    private readonly scanner: Scanner,
    private readonly module: ModuleNames,
  ) {}

  open(at: Position): void {
    this.module.listener?.enter(at);
    this.scope = new Scope(this.scope);
  }

  /** Returns the labels of the scope. */
  close(): ReadonlyMap<string, Label> {
    const { labels, pending, outer } = this.scope;
    for (const use of pending) {
      const { name } = use.label;
      const label = labels.get(name);
      if (label) Object.assign(use.label, label);
      else if (outer!.outer) outer!.pending.push(use);
      else this.scanner.fail(`'${name}' is not declared`, use);
    }
    this.scope = outer!;
    this.module.listener?.leave(this.scanner);
    return labels;
  }

  declareVariable(variable: Variable): void {
    // A prototype names every parameter with an underscore.
    if (variable.name !== '_') this.claim(variable.name, variable);
    this.scope.names.set(variable.name, variable);
    this.module.listener?.declare(variable);
  }

  declareRegister(name: string, specifiers: Specifiers, position: Position): void {
    this.claim(name, position);
    this.scope.singles.set(name, specifiers);
    this.module.listener?.declare({ kind: 'register', name, ...specifiers, ...position });
  }

  declareRange(prefix: string, count: number, specifiers: Specifiers, position: Position): void {
    this.scope.ranges.set(prefix, { ...specifiers, count });
    this.module.listener?.declare({ kind: 'register', name: prefix, count, ...specifiers, ...position });
  }

  declareLabel(label: Label, position: Position): void {
    if (this.scope.labels.has(label.name)) this.scanner.fail(`the label ${label.name} is defined twice`, position);
    this.scope.labels.set(label.name, label);
    this.module.listener?.declare({ kind: 'label', name: label.name, ...position });
  }

  /** The result is complete once the scope that defines the label has closed. */
  label(name: string, { line, column }: Position): Label {
    const label = { kind: 'label' as const, name, index: -1 };
    this.scope.pending.push({ label, line, column });
    return label;
  }

  resolve(name: string, position: Position): Operand {
    const local = this.local(name);
    if (local) return local;
    if (name === '_') return { kind: 'sink' };
    if (name[0] === '%' && SPECIAL_REGISTER.test(name)) return { kind: 'special', name };
    const dot = name.indexOf('.');
    if (dot > 0) return select(this.resolve(name.slice(0, dot), position), name.slice(dot + 1));
    const global = this.module.functions.has(name)
      ? ({ kind: 'function', name } as const)
      : this.module.variables.get(name);
    if (!global) return this.label(name, position);
    this.references.add(name);
    return global;
  }

  private local(name: string): Operand | undefined {
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.outer) {
      const known = scope.names.get(name);
      if (known) return known;
      const declaration = scope.declarationOf(name);
      if (!declaration) continue;
      const { type, vector } = declaration;
      const parts = (): Register[] =>
        Array.from({ length: vector }, (_, i) => this.register(`${name}.${'xyzw'[i] ?? i}`, type));
      const operand: Operand = vector === 1 ? this.register(name, type) : { kind: 'vector', items: parts() };
      scope.names.set(name, operand);
      return operand;
    }
    return undefined;
  }

  private register(name: string, type: TypeName): Register {
    const register: Register = { kind: 'register', name, type, index: this.registers.length };
    this.registers.push(register);
    return register;
  }

  private claim(name: string, position: Position): void {
    const { names, singles } = this.scope;
    if (names.has(name) || singles.has(name)) this.scanner.fail(`'${name}' is declared twice`, position);
  }
}

function select(operand: Operand, selector: string): Operand {
  const element = Math.max('xyzw'.indexOf(selector), 'rgba'.indexOf(selector));
  const item = operand.kind === 'vector' && selector.length === 1 ? operand.items[element] : undefined;
  return item ?? { kind: 'selection', operand, selector };
}
