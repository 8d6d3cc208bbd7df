import { formatAddress, type StackFrame, type Value } from '../engine/index';
import { UserError } from '../errors';
import { isAggregate } from './output/values';
import type { View } from './view';

/** A number keeps its value for good. Anything else can only be read again, where it was first seen. */
type Entry = { readonly literal: string } | { readonly expression: string | undefined; readonly frame: StackFrame };

/** `$`, `$3`, `$$` and `$$2`, and `$pc`, outside a character literal. */
const REFERENCE = /'(?:\\.|[^'])*'|(?<![\w$])\$(\$?\d*|pc)(?![\w$])/g;
const NOT_FINITE: Record<string, string> = { inf: 'INFINITY', '-inf': '-INFINITY', nan: 'NAN' };

function literalOf(value: Value): string | undefined {
  if (isAggregate(value)) return undefined;
  const [text] = value.text().split(' ');
  if (/^[<{"]/.test(text)) return undefined;
  const suffix = /^\d{19,}$/.test(text) ? 'ull' : '';
  return `((${value.typeName.replace(/\s*&+$/, '')})${Object.hasOwn(NOT_FINITE, text) ? NOT_FINITE[text] : text + suffix})`;
}

/** The values that `print` has numbered. */
export class ValueHistory {
  private readonly entries: Entry[] = [];

  /** Gives the value's number. */
  add(value: Value, { frame }: View): number {
    const literal = literalOf(value);
    return this.entries.push(literal ? { literal } : { expression: value.expression, frame });
  }

  expand(text: string, view: View): string {
    return text.replace(REFERENCE, (whole, name?: string) => {
      if (name === undefined) return whole;
      return name === 'pc' ? formatAddress(view.frame.address ?? view.code.frame.pc) : this.recall(whole, name, view);
    });
  }

  private recall(whole: string, name: string, view: View): string {
    const back = name.startsWith('$') ? Number(name.slice(1) || 1) : 0;
    const entry = this.entries[(Number(name) || this.entries.length - back) - 1];
    if (!entry) throw new UserError(`There is no ${whole} among the values printed so far.`);
    if ('literal' in entry) return entry.literal;
    if (entry.expression && entry.frame === view.frame) return `(${entry.expression})`;
    throw new UserError(`${whole} is not a number or a pointer, so it did not outlast its frame. Print it again.`);
  }
}
