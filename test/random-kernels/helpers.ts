// Functions of a line or two with no branch, as accessors and operators are. The emulator compiles these into their callers.
import type { Random } from '../support/random';
import { bitsIn, isFloat, someType, times, type Callee, type Type } from './scope';

function combined(random: Random, type: Type, operands: readonly string[]): string {
  const operand = (): string => (isFloat(type) ? '' : `(u${Math.max(32, bitsIn(type))})`) + random.pick(operands);
  return `(${type})(${operand()} ${random.pick(isFloat(type) ? ['+', '-', '*'] : ['+', '-', '*', '^'])} ${operand()})`;
}

function helper(random: Random, { name, type }: Callee, earlier: readonly Callee[]): string {
  const value = (): string => combined(random, type, ['x', 'x', 'p', '*q', '3', `(${type})threadIdx.x`]);
  const call = (callee: Callee): string => {
    const [first, second] = [0, 1].map(() => random.pick(['p', 'p', '*q', '*q', 'x']));
    return `x = ${callee.name}(${value()}, ${first}, &${second});`;
  };
  const statement = (): string =>
    random.pick([
      ...['x', 'p', '*q'].map((target) => () => `${target} = ${value()};`),
      () => `{ const ${type} old = p; p = *q; *q = old; }`,
      ...(isFloat(type) ? [] : [() => `((u8 *)q)[${random.below(bitsIn(type) / 8)}] = (u8)x;`]),
      () => `x = Pair<${type}>{p, ${value()}}.swapped().first;`,
      ...earlier.filter((callee) => callee.type === type).map((callee) => () => call(callee)),
    ])();
  const inlining = random.pick(['', '__noinline__ ', '__noinline__ ']);
  return `__device__ ${inlining}${type} ${name}(${type} x, ${type} &p, ${type} *q) { ${times(random.below(3), statement, ' ')} return ${value()}; }`;
}

/** Each is `T name(T x, T &p, T *q)`, and may write through both pointers. */
export function randomHelpers(random: Random, kernel: string): { text: string; helpers: Callee[] } {
  const types = [someType(random), someType(random)];
  const helpers: Callee[] = [];
  const text = times(4, (number) => {
    const callee = { name: `${kernel}_h${number}`, type: random.pick(types) };
    const definition = helper(random, callee, helpers);
    helpers.push(callee);
    return definition;
  });
  return { text, helpers };
}
