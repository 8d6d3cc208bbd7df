import { demangle } from '../../../adapter/host/index';
import type { Declaration } from '../../../emulator/index';
import { SPACES, TYPES } from '../reference/modifiers';

/** What a declaration says, less the name. */
export function summaryOf(declaration: Declaration): string {
  switch (declaration.kind) {
    case 'label':
      return 'label';
    case 'function':
      return declaration.isKernel ? '.entry' : '.func';
    case 'register':
      return `.reg${declaration.vector > 1 ? ` .v${declaration.vector}` : ''} .${declaration.type}`;
    case 'variable':
      return `.${declaration.space} .${declaration.type}${declaration.dimensions.map((n) => `[${n || ''}]`).join('')}`;
  }
}

function meaningOf(declaration: Declaration): string {
  switch (declaration.kind) {
    case 'label':
      return `A label, on line ${declaration.line}.`;
    case 'function':
      if (declaration.isKernel) return 'A kernel.';
      return declaration.defined ? 'A device function.' : 'A device function that this module does not define.';
    case 'register':
      return `${declaration.count === undefined ? 'A register' : `One of ${declaration.count} numbered registers`}. ${TYPES[declaration.type]}`;
    case 'variable': {
      const { size, alignment, space } = declaration;
      const bytes = size === 0 ? 'No fixed size' : `${size.toLocaleString('en')} byte${size === 1 ? '' : 's'}`;
      return `${bytes}, aligned to ${alignment}. ${SPACES[space]}`;
    }
  }
}

/** The fence is longer than any run of backticks in the line. */
export function codeBlock(language: string, line: string): string {
  const fence = '`'.repeat(Math.max(2, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${line}\n${fence}`;
}

/** In Markdown. `name` is as it was written, which for a range of registers has its number. */
export function describeDeclaration(declaration: Declaration, name: string): string {
  const [, before, lengths] = /^([^[]*)(.*)$/.exec(summaryOf(declaration))!;
  const range = name.endsWith('<') && declaration.kind === 'register' ? `${declaration.count}>` : '';
  const written = declaration.kind === 'label' ? `${name}:` : `${before} ${name}${range}${lengths}`;
  const inSource = /_param_\d+$/.test(name) ? name : demangle(name);
  const source = inSource === name ? [] : [codeBlock('cuda-cpp', inSource)];
  return [codeBlock('ptx', written), ...source, meaningOf(declaration)].join('\n\n');
}
