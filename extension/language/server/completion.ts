import { CompletionItemKind, type CompletionItem, type CompletionList } from 'vscode-languageserver/node';
import { modifiersAfter, supportedInstructions, type Declaration } from '../../../emulator/index';
import { DIRECTIVES } from '../reference/directives';
import { describeModifier, GENERAL_MODIFIERS } from '../reference/modifiers';
import { describeSpecialRegister, SPECIAL_REGISTERS } from '../reference/special-registers';
import { summaryOf } from './declarations';
import type { PtxDocument } from './document';
import { describeOpcode } from './hover';
import { wordAt } from './words';

/** Of one range of registers, and of all names. Typing more asks again. */
const MOST_REGISTERS = 100;
const MOST_NAMES = 1000;

const KINDS = {
  register: CompletionItemKind.Variable,
  variable: CompletionItemKind.Field,
  function: CompletionItemKind.Function,
  label: CompletionItemKind.Reference,
};

function documented(label: string, kind: CompletionItemKind, value: string | undefined): CompletionItem {
  return { label, kind, documentation: value ? { kind: 'markdown', value } : undefined };
}

function instructions(): CompletionItem[] {
  const mnemonics = new Set([...supportedInstructions().values()].flat());
  return [...mnemonics].map((name) => documented(name, CompletionItemKind.Keyword, describeOpcode(name)));
}

function modifiers(opcode: string): CompletionItem[] {
  const [mnemonic] = opcode.split('.');
  return modifiersAfter(opcode, GENERAL_MODIFIERS).map((name) =>
    documented(`.${name}`, CompletionItemKind.EnumMember, describeModifier(mnemonic, name)),
  );
}

/** For a range, the first registers whose numbers begin with the digits typed so far. */
function spellings(declaration: Declaration, typed: string): string[] {
  const { name } = declaration;
  if (declaration.kind !== 'register' || declaration.count === undefined) return [name];
  const digits = typed.startsWith(name) ? Number(/^[1-9]\d*$/.exec(typed.slice(name.length))?.[0] ?? 0) : 0;
  const numbers = Array.from({ length: MOST_REGISTERS }, (_, i) => i);
  const wanted = digits ? [digits, ...numbers.slice(0, 10).map((i) => 10 * digits + i)] : numbers;
  return wanted.filter((number) => number < declaration.count!).map((number) => `${name}${number}`);
}

function operands(document: PtxDocument, offset: number, typed: string): CompletionItem[] {
  const items = new Map<string, CompletionItem>();
  for (const { entries } of document.scopeAt(offset).chain()) {
    for (const { declaration } of entries.values()) {
      for (const label of spellings(declaration, typed)) {
        if (items.size < MOST_NAMES && !items.has(label) && label.includes(typed))
          items.set(label, { label, kind: KINDS[declaration.kind], detail: summaryOf(declaration) });
      }
    }
  }
  const special = SPECIAL_REGISTERS.map((name) =>
    documented(name, CompletionItemKind.Constant, describeSpecialRegister(name)),
  );
  // Numbered registers keep their order.
  return [...items.values(), ...special].map((item, i) => ({ ...item, sortText: `${i}`.padStart(4, '0') }));
}

export function completion(document: PtxDocument, offset: number): CompletionList {
  const word = wordAt(document, offset);
  if (!word || /^\d/.test(word.text)) return { isIncomplete: false, items: [] };
  const typed = word.text.slice(0, offset - word.start);
  const replacing = (from: number, items: CompletionItem[], isIncomplete = false): CompletionList => {
    const range = document.range(word.start + from, offset);
    return { isIncomplete, items: items.map((item) => ({ ...item, textEdit: { range, newText: item.label } })) };
  };
  const dot = typed.lastIndexOf('.');
  const inBody = document.scopeAt(offset).chain().length > 2;
  if (typed.startsWith('.') || (word.leads && !inBody)) {
    const directives = [...DIRECTIVES].map(([name, text]) => documented(`.${name}`, CompletionItemKind.Keyword, text));
    return replacing(Math.max(dot, 0), directives);
  }
  if (!word.leads || /^[%$_]/.test(typed)) return replacing(0, operands(document, offset, typed), true);
  return dot < 0 ? replacing(0, instructions()) : replacing(dot, modifiers(typed.slice(0, dot)));
}
