import type { Value, Viewpoint } from './api';
import { Compiler } from './expression/compile';
import { complete } from './expression/completion';
import { explaining } from './expression/error';
import { settle, type Operand } from './expression/operand';
import type { Thread } from './expression/thread';
import type { Scope } from './scope/scope';
import { OperandValue, type Observer } from './values/value';

const READ_ONLY = 'An assignment is not allowed here. To compare, write ==';

/** A thread, or the host, with the names that it sees. */
export class ScopeView implements Viewpoint, Observer {
  constructor(
    readonly thread: Thread,
    readonly names: Scope,
  ) {}

  /** Variables of one name in different functions get the function's name in front. */
  variables(space: 'shared' | 'global' | 'const'): OperandValue[] {
    const all = this.names.statics().filter(({ hidden }) => !hidden);
    const counts = new Map<string, number>();
    for (const { name } of all) counts.set(name, (counts.get(name) ?? 0) + 1);
    const locals = new Set(this.names.locals().flatMap((local) => (local.static ? [] : local.name)));
    return all
      .filter(({ placed }) => placed.declaration.space === space)
      .map((variable) => {
        const repeated = counts.get(variable.name)! > 1;
        const name = repeated ? variable.parts().join('::') : variable.name;
        const shadowed = locals.has(name) ? (variable.inFunction ? variable.symbol : `::${name}`) : name;
        const expression = repeated || name.includes('<') ? variable.symbol : shadowed;
        return new OperandValue(name, expression, this.names.operandOf(variable), this);
      });
  }

  evaluate(text: string, { assign = false } = {}): Value {
    const { thread } = this;
    const operand = explaining(text, () => thread.transaction(() => settle(this.compile(text, assign), thread)));
    // Evaluating the text again must not assign again.
    const repeatable = !assign || !/[^=!<>]=(?!=)|<<=|>>=|\+\+|--/.test(text);
    return new OperandValue(text.trim(), repeatable ? text.trim() : undefined, operand, this);
  }

  complete(text: string): { start: number; names: string[] } {
    return complete(text, this.compiler(false), () => this.names.allNames());
  }

  bytesFrom(address: number, _size: number): number {
    const object = this.thread.objectAt(address);
    return object ? object.address + object.size - address : 0;
  }

  protected compile(text: string, assign = false): Operand {
    const compiler = this.compiler(assign);
    return compiler.compile(compiler.parse(text));
  }

  private compiler(assign: boolean): Compiler {
    return new Compiler({ names: this.names, thread: this.thread, readOnly: assign ? undefined : READ_ONLY });
  }
}
