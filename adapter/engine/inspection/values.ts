import { UserError } from '../../errors';
import type { Value } from '../../symbols/index';

/** A line of a scope that is a fact about the machine, not something in the program's memory. */
export function fact(name: string, text: string, more: { members?: Value[]; assign?(text: string): void } = {}): Value {
  const { members = [], assign } = more;
  return {
    name,
    typeName: '',
    expression: undefined,
    memory: undefined,
    pointsTo: undefined,
    childCount: members.length,
    indexed: false,
    assignable: assign !== undefined,
    text: () => text,
    children: (start = 0, count = members.length) => members.slice(start, start + count),
    assign(given): void {
      if (!assign) throw new UserError(`${name} cannot be changed.`);
      assign(given);
    },
  };
}

/** The same value under another name. */
export function renamed(value: Value, name: string): Value {
  const { typeName, expression, memory, storage, pointsTo, childCount, indexed, assignable } = value;
  return {
    ...{ name, typeName, expression, memory, storage, pointsTo, childCount, indexed, assignable },
    text: (format) => value.text(format),
    children: (start, count) => value.children(start, count),
    assign: (text) => value.assign(text),
  };
}

/** Finds an element by its index, since a search of millions would take too long. */
export function childNamed(parent: Pick<Value, 'indexed' | 'childCount' | 'children'>, name: string): Value {
  const index = parent.indexed ? Number(/^\[?(\d+)(\]|$)/.exec(name)?.[1]) : NaN;
  const candidates = parent.indexed ? (index < parent.childCount ? parent.children(index, 1) : []) : parent.children();
  const child = candidates.find((candidate) => parent.indexed || candidate.name === name);
  if (!child) throw new UserError(`There is no ${name} here.`);
  return child;
}
