import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Hover, Range } from 'vscode-languageserver/node';
import { DIRECTIVES } from '../reference/directives';
import { INSTRUCTIONS } from '../reference/instructions';
import { describeModifier } from '../reference/modifiers';
import { describeSpecialRegister } from '../reference/special-registers';
import { codeBlock, describeDeclaration } from './declarations';
import type { PtxDocument } from './document';
import { useAt } from './navigation';
import { sourceAt, type Source } from './sources';
import { isOpcode, partAt, wordAt } from './words';

function markdown(value: string | undefined, range?: Range): Hover | undefined {
  return value ? { contents: { kind: 'markdown', value }, range } : undefined;
}

/** The instruction, then each of its modifiers. */
export function describeOpcode(opcode: string): string {
  const [mnemonic, ...modifiers] = opcode.split('.');
  const [operands, text] = INSTRUCTIONS.get(mnemonic)!;
  const list = [...new Set(modifiers)].flatMap((name) => {
    const meaning = describeModifier(mnemonic, name);
    return meaning ? `- \`.${name}\` ${meaning}` : [];
  });
  // The operands of these depend on the modifier that names the action.
  const plain = !/^(?:cp\.async\.(?!c[ag])|mbarrier|bar(?:rier)?\.(?:cta\.)?(?:warp|red))/.test(opcode);
  const form = `${opcode} ${plain ? operands : ''}${/\.cas\b/.test(opcode) ? ', c' : ''}`.trim();
  return [codeBlock('ptx', form), text, list.join('\n')].join('\n\n').trim();
}

function describeSource({ path, line }: Source): string {
  const written = readFileSync(path, 'utf8').split(/\r\n?|\n/)[line - 1];
  return [`// ${basename(path)}:${line}`, written?.trim() ?? ''].map((text) => codeBlock('cuda-cpp', text)).join('\n');
}

export function hover(document: PtxDocument, offset: number): Hover | undefined {
  const source = sourceAt(document, offset);
  if (source?.line) return markdown(describeSource(source));
  const use = useAt(document, offset);
  if (use) return markdown(describeDeclaration(use.entry.declaration, use.name), use.range);
  const word = wordAt(document, offset);
  if (!word) return undefined;
  const whole = document.range(word.start, word.start + word.text.length);
  if (isOpcode(document, word.start, word.text)) return markdown(describeOpcode(word.text), whole);
  if (!word.text.startsWith('.')) {
    const text = describeSpecialRegister(word.text);
    return markdown(text && `${codeBlock('ptx', word.text)}\n\n${text}`, whole);
  }
  const { name, start } = partAt(word, offset);
  const text = DIRECTIVES.get(name);
  return markdown(text && `${codeBlock('ptx', `.${name}`)}\n\n${text}`, document.range(start, start + 1 + name.length));
}
