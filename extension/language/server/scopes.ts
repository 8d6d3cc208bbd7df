import type { Declaration, Position, ScopeListener } from '../../../emulator/index';

/** A declaration, with its offset in the text that was parsed. */
export interface Entry {
  readonly declaration: Declaration;
  readonly offset: number;
  readonly scope: Scope;
  /** For a function: the scope of its parameters, which spans it. */
  readonly own?: Scope;
}

const isRange = (declaration: Declaration): boolean => declaration.kind === 'register' && 'count' in declaration;

/** A prototype, or a variable that is defined elsewhere. */
function isForward(declaration: Declaration): boolean {
  return declaration.kind === 'function'
    ? !declaration.defined
    : declaration.kind === 'variable' && declaration.linkage === 'extern';
}

export class Scope {
  /** It stays open if the text is broken inside it. */
  end = Infinity;
  readonly inner: Scope[] = [];
  /** A range of registers is under its prefix and `<`. */
  readonly entries = new Map<string, Entry>();

  constructor(
    readonly start: number,
    readonly outer?: Scope,
  ) {}

  /** The innermost scope around an offset. */
  at(offset: number): Scope {
    let [low, high] = [0, this.inner.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.inner[middle].start <= offset) low = middle + 1;
      else high = middle;
    }
    const inner = this.inner[low - 1];
    return inner && offset <= inner.end ? inner.at(offset) : this;
  }

  /** This scope and those around it, innermost first. */
  chain(): Scope[] {
    return [this, ...(this.outer?.chain() ?? [])];
  }

  /** Labels and the module's names hold throughout their scope, and the rest from their declaration on. */
  resolve(name: string, offset: number): Entry | undefined {
    const entry = this.entries.get(name) ?? this.rangeOf(name);
    const holds = entry && (entry.offset <= offset || !this.outer || entry.declaration.kind === 'label');
    return holds ? entry : this.outer?.resolve(name, offset);
  }

  add(entry: Entry): void {
    const { declaration } = entry;
    const key = isRange(declaration) ? `${declaration.name}<` : declaration.name;
    if (!this.entries.has(key) || !isForward(declaration)) this.entries.set(key, entry);
  }

  private rangeOf(name: string): Entry | undefined {
    for (let split = name.length - 1; split > 0 && /\d/.test(name[split]); split--) {
      const entry = this.entries.get(`${name.slice(0, split)}<`);
      if (entry?.declaration.kind === 'register' && Number(name.slice(split)) < entry.declaration.count!) return entry;
    }
    return undefined;
  }
}

/** Builds the tree of scopes as the parser reads. Uses are not kept: there are millions, and a search finds them. */
export class ScopeBuilder implements ScopeListener {
  readonly module = new Scope(0);
  private scope = this.module;

  constructor(private readonly offsetOf: (position: Position) => number) {}

  enter(at: Position): void {
    const scope = new Scope(this.offsetOf(at), this.scope);
    this.scope.inner.push(scope);
    this.scope = scope;
  }

  leave(at: Position): void {
    this.scope.end = this.offsetOf(at);
    this.scope = this.scope.outer!;
  }

  declare(declaration: Declaration): void {
    const own = declaration.kind === 'function' && this.scope !== this.module ? this.scope : undefined;
    const scope = own ? this.module : this.scope;
    scope.add({ declaration, offset: this.offsetOf(declaration), scope, own });
  }
}
