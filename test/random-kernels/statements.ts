// Statements that concern one thread. Each is one line or opens and closes a brace, so that a failing kernel is easily cut down.
import { cooperation } from './cooperation';
import { condition, convert, expression, index, input } from './expressions';
import { inner, isFloat, someType, times, uniformPart, type Place, type Scope, type Type } from './scope';

/** Mixes a value into the thread's hash, so that it counts even if nothing else uses it. */
export function observe(text: string, type: Type): string {
  return `h = h * 33 + ${isFloat(type) ? `bitsOf(${text})` : `(u64)${text}`};`;
}

/** The members of a `Record`. */
export function members(name: string, traits: Partial<Place>): Place[] {
  const scalars = { tag: 'u8', small: 'i16', real: 'f32', wide: 'i64' } as const;
  return [
    ...Object.entries(scalars).map(([member, type]) => ({ type, text: () => `${name}.${member}`, ...traits })),
    { type: 'u16', text: (scope) => `${name}.list[${index(scope, 3)}]`, ...traits },
  ];
}

export function variable(scope: Scope, type = someType(scope.random), value?: string): string {
  const name = scope.fresh('v');
  const uniform = value === undefined && scope.random.below(3) === 0;
  const text = `${type} ${name} = ${value ?? expression(uniform ? uniformPart(scope) : scope, type)};`;
  scope.places.push({ type, text: () => name, writable: true, uniform });
  return text;
}

function array(scope: Scope): string {
  const [name, type, length] = [scope.fresh('list'), someType(scope.random), scope.random.pick([2, 3, 4, 9])];
  const text = `${type} ${name}[${length}]; for (int e = 0; e < ${length}; e++) ${name}[e] = ${expression(scope, type, 1)} / (${type})(e + 1);`;
  scope.places.push({ type, text: (user) => `${name}[${index(user, length)}]`, writable: true });
  return text;
}

function record(scope: Scope): string {
  const name = scope.fresh('r');
  const value = (type: Type): string => expression(scope, type, 0);
  const built = `Record{${value('u8')}, ${value('i16')}, ${value('f32')}, {${value('u16')}, 5}, ${value('i64')}}`;
  const text = `Record ${name} = ${condition(scope, 0)} ? given : ${built};`;
  scope.places.push(...members(name, { writable: true }));
  return text;
}

function targetsOf({ places }: Scope, type: Type): Place[] {
  return places.filter((it) => it.writable && it.type === type && !(it.compared && isFloat(type)));
}

/** The address of one of two places, which may lie in different state spaces. */
function address(scope: Scope, type: Type): string | undefined {
  const targets = targetsOf(scope, type);
  const target = (): string => `&${scope.random.pick(targets).text(scope)}`;
  return targets.length > 0 ? `${condition(scope, 0)} ? ${target()} : ${target()}` : undefined;
}

function pointer(scope: Scope): string {
  const [name, type] = [scope.fresh('p'), someType(scope.random)];
  const target = address(scope, type);
  if (!target) return variable(scope, type);
  scope.places.push({ type, text: () => `(*${name})`, writable: true });
  return `${type} *${name} = ${target};`;
}

/** A write through a pointer between a write and a read by name, with no branch among them. */
function alias(scope: Scope): string {
  const [type, name, other] = [someType(scope.random), scope.fresh('named'), scope.fresh('alias')];
  const counter = (): string => scope.random.pick(scope.counters).text;
  const declarations = `${type} ${name} = 1, *${other} = &${name}; if ${condition(scope, 0)} ${other} = &${name}_;`;
  return `${type} ${name}_ = 2; ${declarations} ${name} = ${scope.random.pick(['7', 'n', counter()])} % 100; *${other} = ${counter()} % 50; ${observe(name, type)}`;
}

function assignment(scope: Scope): string {
  const { random } = scope;
  const local = random.below(3) > 0;
  const place = random.pick(scope.places.filter((it) => it.writable && !(local && it.compared)));
  const { type } = place;
  const [target, value] = [place.text(scope), expression(place.uniform ? uniformPart(scope) : scope, type)];
  if (isFloat(type) && place.compared) return `${target} = tame(${value});`;
  if (random.below(2)) return `${target} = ${value};`;
  return `${target} ${type.startsWith('i') ? '^' : '+'}= ${random.below(3) ? value : 1 + random.below(4)};`;
}

export const VECTORS = [
  { name: 'uchar4', type: 'u8', parts: 'xyzw', bytes: 4 },
  { name: 'uint2', type: 'u32', parts: 'xy', bytes: 8 },
  { name: 'uint4', type: 'u32', parts: 'xyzw', bytes: 16 },
  { name: 'ulonglong2', type: 'u64', parts: 'xy', bytes: 16 },
] as const;

function vector(scope: Scope): string {
  const { random } = scope;
  const [name, { name: vector, type, parts, bytes }] = [scope.fresh('q'), random.pick(VECTORS)];
  const load = `${vector} ${name} = ${input(scope, vector, bytes)};`;
  const place: Place = { type, text: () => `${name}.${random.pick([...parts])}`, writable: true };
  scope.places.push(place);
  if (!scope.inKernel) return load;
  return `${load}\n${place.text(scope)} += ${expression(scope, type)};\nOWN_${vector}(${index(scope, 4)}) = ${name};`;
}

function call(scope: Scope): string {
  const { random, callees } = scope;
  if (callees.length === 0) return assignment(scope);
  const { name, type } = random.pick(callees);
  const other = random.pick(callees.filter((callee) => callee.type === type)).name;
  const callee = other === name ? name : `(${condition(scope, 0)} ? ${name} : ${other})`;
  const target = variable(scope, type);
  const values = [index(scope, scope.inKernel ? 4 : 2), expression(scope, type, 1), address(scope, type), 'given'];
  return `${target}\n${variable(scope, type, `${callee}(a, b, ${values.join(', ')})`)}`;
}

function helperCall(scope: Scope): string {
  const { random } = scope;
  const { name, type } = random.pick(scope.helpers);
  const declaration = variable(scope, type);
  const targets = targetsOf(scope, type);
  const target = (): string => random.pick(targets).text(scope);
  const call = (): string => `${name}(${expression(scope, type, random.below(2))}, ${target()}, &${target()})`;
  return [declaration, variable(scope, type, call()), `if ${condition(scope, 0)} ${call()};`].join('\n');
}

function branch(scope: Scope): string {
  const arm = (): string => block(inner(scope, { wholeBlock: undefined }));
  const test = condition(scope.random.below(4) ? scope : uniformPart(scope));
  return `if ${test} ${arm()}${scope.random.below(2) ? `\nelse ${arm()}` : ''}`;
}

function selection(scope: Scope): string {
  const { random } = scope;
  const count = 2 + random.below(5);
  const arm = (label: number): string =>
    `${label ? `case ${label}` : 'default'}: ${block(inner(scope, { wholeBlock: undefined, nesting: 0 }))}${random.below(4) ? '\nbreak;' : ''}`;
  return `switch (${index(scope, count + 1)}) {\n${times(count, arm)}\n}`;
}

function loop(scope: Scope): string {
  const { random } = scope;
  const [name, limit, uniform] = [scope.fresh('at'), scope.fresh('end'), random.below(2) === 0];
  const leaving = random.below(2) ? ['break;', 'continue;'].map((text) => () => text) : [];
  const body = inner(scope, { wholeBlock: undefined, exits: [...scope.exits, ...leaving] });
  const bound = index(uniform ? uniformPart(scope) : scope, 7);
  const [header, max, footer = ''] = random.pick<[string, number, string?]>([
    [`for (int ${name} = 0, ${limit} = ${bound}; ${name} < ${limit}; ${name}++)`, 6],
    [`for (int ${name} = 0; ${name} < 3; ${name}++)`, 2],
    [`for (int ${name} = ${bound}; ${name} >= 0; ${name} -= 2)`, 6],
    [`for (int ${name} = gid; ${name} < 290 + n; ${name} += 128)`, 300],
    [`int ${name} = ${bound} + 1; do`, 7, `\nwhile (--${name} > 0);`],
  ]);
  body.counters.push({ text: name, max, uniform }, { text: name, max, uniform });
  return `${header} ${block(body)}${footer}`;
}

function exit(scope: Scope): string {
  if (scope.exits.length === 0) return assignment(scope);
  return `if (${condition(scope)} && ${condition(scope, 0)}) ${scope.random.pick(scope.exits)(scope)}`;
}

function observation(scope: Scope): string {
  const type = someType(scope.random);
  return observe(expression(scope, type), type);
}

const SIMPLE = [variable, assignment, assignment, assignment, assignment, observation, exit, exit];
const RARE = [array, record, pointer, alias, vector, call, call, helperCall, helperCall, helperCall];

function statement(scope: Scope): string {
  const { random } = scope;
  if (scope.inKernel && random.below(scope.wholeBlock ? 3 : 10) === 0) return cooperation(scope, statements);
  if (scope.nesting > 0 && random.below(3) === 0) return random.pick([branch, branch, loop, loop, selection])(scope);
  return random.pick(random.below(4) ? SIMPLE : RARE)(scope);
}

/** Some statements, and then a use of most of what they declared. */
export function statements(scope: Scope, count = 1 + scope.random.below(3)): string {
  const known = scope.places.length;
  const text = times(count, () => statement(scope));
  const declared = scope.places.slice(known).filter(() => scope.random.below(4) > 0);
  return [text, ...declared.map((place) => observe(place.text(scope), place.type))].join('\n');
}

function block(scope: Scope): string {
  return `{\n${statements(scope)}\n}`;
}

/** The hash and a value, as one value of `type`. */
export function result(scope: Scope, type: Type): string {
  return `(${condition(scope, 0)} ? ${convert('(u16)(h % 65521)', 'u16', type)} : ${expression(scope, type)})`;
}
