import { randomFrom } from './support';

/** What a thread should see when it arrives at a line: its variables by name, in the innermost frame. */
export interface Arrival {
  line: number;
  variables: Record<string, string>;
}

type Variable = { name: string; type: keyof typeof TYPES; fixed?: boolean };
type State = { values: Map<Variable, bigint>; trace: Arrival[] };
type Expression = { text: string; value: (state: State) => bigint };
type Jump = 'break' | 'continue' | 'return' | undefined;
type Statement = (state: State) => Jump;
type Helper = { name: string; run: (a: bigint, b: bigint, trace: Arrival[]) => bigint };

const TYPES = {
  int: (value: bigint) => BigInt.asIntN(32, value),
  unsigned: (value: bigint) => BigInt.asUintN(32, value),
  short: (value: bigint) => BigInt.asIntN(16, value),
  'unsigned char': (value: bigint) => BigInt.asUintN(8, value),
  'long long': (value: bigint) => BigInt.asIntN(64, value),
};
const OPERATORS: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '^': (a, b) => a ^ b,
  '|': (a, b) => a | b,
};

/** Writes branching kernels and, beside each statement, its meaning in BigInt arithmetic. */
export class KernelWriter {
  readonly lines: string[] = [];
  /** Those that a thread's trace records. */
  readonly watched = new Set<number>();
  private readonly random;
  private readonly helpers: Helper[] = [];
  private names = 0;

  constructor(
    seed: number,
    private readonly mayShadow: boolean,
  ) {
    this.random = randomFrom(seed);
    for (const qualifier of ['__noinline__', '__forceinline__']) this.helper(qualifier);
  }

  /** Gives the trace of each thread. */
  kernel(name: string): (thread: number) => Arrival[] {
    const id: Variable = { name: 'id', type: 'int', fixed: true };
    this.lines.push(`extern "C" __global__ void ${name}(int *out) {`, 'int id = threadIdx.x;');
    const scope = [id];
    const body = this.statements(scope, 3, { inLoop: false, mayReturn: true });
    const last = this.emit(`out[id] = ${this.expression(scope).text};`, scope);
    this.lines.push('}');
    return (thread) => {
      const state: State = { values: new Map([[id, BigInt(thread)]]), trace: [] };
      if (!body(state)) last(state);
      return state.trace;
    };
  }

  private helper(qualifier: string): void {
    const name = `helper${this.helpers.length}`;
    const [a, b]: Variable[] = [
      { name: 'a', type: 'int' },
      { name: 'b', type: 'long long' },
    ];
    this.lines.push(`__device__ ${qualifier} int ${name}(int a, long long b) {`);
    const scope = [a, b];
    const body = this.statements(scope, 1, { inLoop: false, mayReturn: false });
    const result = this.expression(scope, 1, false);
    const last = this.emit(`return ${result.text};`, scope);
    this.lines.push('}');
    const run = (first: bigint, second: bigint, trace: Arrival[]) => {
      const state = {
        values: new Map([
          [a, TYPES.int(first)],
          [b, TYPES['long long'](second)],
        ]),
        trace,
      };
      body(state);
      last(state);
      return TYPES.int(result.value(state));
    };
    this.helpers.push({ name, run });
  }

  private pick<T>(items: readonly T[]): T {
    return items[this.random(items.length)];
  }

  /** Adds a line, and gives the function that records an arrival at it. */
  private emit(text: string, scope: readonly Variable[]): (state: State) => undefined {
    const line = this.lines.push(text);
    const visible = [...scope];
    this.watched.add(line);
    return ({ values, trace }) => {
      trace.push({ line, variables: Object.fromEntries(visible.map((v) => [v.name, String(values.get(v))])) });
    };
  }

  /** All in `unsigned long long`, where overflow is defined. */
  private expression(scope: readonly Variable[], depth = 2, mayBeConstant = true): Expression {
    if (depth > 0 && this.random(3) > 0) {
      const [left, right] = [this.expression(scope, depth - 1, false), this.expression(scope, depth - 1)];
      const operator = this.pick(Object.keys(OPERATORS));
      const value = (state: State) => BigInt.asUintN(64, OPERATORS[operator](left.value(state), right.value(state)));
      return { text: `(${left.text} ${operator} ${right.text})`, value };
    }
    const number = BigInt(this.random(2) ? this.random(10) : this.random(2 ** 31));
    if (mayBeConstant && this.random(3) === 0) return { text: `${number}ull`, value: () => number };
    const variable = this.pick(visibleIn(scope));
    return {
      text: `(unsigned long long)${variable.name}`,
      value: ({ values }) => BigInt.asUintN(64, values.get(variable)!),
    };
  }

  private value(scope: readonly Variable[]): Expression {
    if (this.helpers.length === 0 || this.random(6) > 0) return this.expression(scope);
    const [helper, a, b] = [this.pick(this.helpers), this.expression(scope, 1), this.expression(scope, 1)];
    return {
      text: `${helper.name}(${a.text}, ${b.text})`,
      value: (state) => helper.run(a.value(state), b.value(state), state.trace),
    };
  }

  private test(scope: readonly Variable[]): Expression {
    const { text, value } = this.expression(scope, 1, false);
    return { text: `${text} % 3 != 1`, value: (state) => BigInt(value(state) % 3n !== 1n) };
  }

  private statements(scope: Variable[], depth: number, context: { inLoop: boolean; mayReturn: boolean }): Statement {
    const outer = [...scope];
    const all = Array.from({ length: 2 + this.random(4) }, () => {
      const choice = this.random(depth > 0 ? 9 : 4);
      if (choice < 2) return this.declaration(scope, depth < 1 && this.mayShadow ? outer : []);
      if (choice < 4) return this.assignment(scope) ?? this.declaration(scope, []);
      if (choice < 6) return this.branch(scope, depth, context);
      return choice < 8 ? this.loop(scope, depth, context) : this.jump(scope, context);
    });
    return (state) => all.reduce<Jump>((jump, statement) => jump ?? statement(state), undefined);
  }

  private declaration(scope: Variable[], mayHide: readonly Variable[]): Statement {
    const hideable = visibleIn(scope).filter((v) => mayHide.includes(v) && v.name.startsWith('v'));
    const name = hideable.length > 0 && this.random(2) ? this.pick(hideable).name : `v${this.names++}`;
    const variable: Variable = { name, type: this.pick(Object.keys(TYPES) as Variable['type'][]) };
    const store = this.store(`${variable.type} `, variable, this.value(scope.filter((v) => v.name !== name)), scope);
    scope.push(variable);
    return store;
  }

  private assignment(scope: Variable[]): Statement | undefined {
    const targets = visibleIn(scope).filter(({ fixed }) => !fixed);
    if (targets.length === 0) return undefined;
    const target = this.pick(targets);
    const { text, value } = this.value(scope);
    // A statement that assigns a variable to itself has no code to stop at.
    return this.store('', target, { text: `${text} + 1ull`, value: (state) => value(state) + 1n }, scope);
  }

  private store(prefix: string, variable: Variable, { text, value }: Expression, scope: Variable[]): Statement {
    const arrive = this.emit(`${prefix}${variable.name} = ${text};`, scope);
    return (state) => {
      arrive(state);
      state.values.set(variable, TYPES[variable.type](value(state)));
      return undefined;
    };
  }

  private branch(scope: Variable[], depth: number, context: { inLoop: boolean; mayReturn: boolean }): Statement {
    const test = this.test(scope);
    const arrive = this.emit(`if (${test.text}) {`, scope);
    const yes = this.statements([...scope], depth - 1, context);
    const no = this.random(2) ? this.lines.push('} else {') && this.statements([...scope], depth - 1, context) : 0;
    this.lines.push('}');
    return (state) => arrive(state) ?? (test.value(state) ? yes(state) : no ? no(state) : undefined);
  }

  private jump(scope: Variable[], { inLoop, mayReturn }: { inLoop: boolean; mayReturn: boolean }): Statement {
    if (!inLoop && !mayReturn) return this.declaration(scope, []);
    const jump = inLoop ? this.pick(['break', 'continue'] as const) : 'return';
    const test = this.test(scope);
    const arrive = this.emit(`if (!(${test.text}))`, scope);
    const leave = this.emit(`${jump};`, scope);
    return (state) => arrive(state) ?? (test.value(state) ? undefined : (leave(state) ?? jump));
  }

  /** A `for` line is reached at its start and at each increment. */
  private loop(scope: Variable[], depth: number, { mayReturn }: { mayReturn: boolean }): Statement {
    const counter: Variable = { name: `i${this.names++}`, type: 'int', fixed: true };
    const bound = this.expression(scope, 1, false);
    const { name } = counter;
    const start = this.emit(`for (int ${name} = 0; ${name} < (int)(${bound.text} % 4); ${name}++) {`, scope);
    const line = this.lines.length;
    const inner = [...scope, counter];
    const body = this.statements([...inner], depth - 1, { inLoop: true, mayReturn });
    this.lines.push('}');
    return (state) => {
      start(state);
      for (let i = 0n; state.values.set(counter, i) && i < bound.value(state) % 4n; i++) {
        if (body(state) === 'break') break;
        state.trace.push({
          line,
          variables: Object.fromEntries(inner.map((v) => [v.name, String(state.values.get(v))])),
        });
      }
      return undefined;
    };
  }
}

function visibleIn(scope: readonly Variable[]): Variable[] {
  return scope.filter((variable) => scope.findLast(({ name }) => name === variable.name) === variable);
}
