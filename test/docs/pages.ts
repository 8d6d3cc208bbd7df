import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root';

export interface Page {
  /** From the top of the repository. */
  readonly name: string;
  readonly text: string;
}

const FENCED = /^```(\w*)\n([^]*?)^```$/gm;

export const PAGES: readonly Page[] = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md'))
  .map((name) => ({ name, text: readFileSync(join(ROOT, name), 'utf8').replaceAll('\r\n', '\n') }));

export function blocksOf({ text }: Page, language: string): string[] {
  return [...text.matchAll(FENCED)].filter((match) => match[1] === language).map((match) => match[2]);
}

export function proseOf({ text }: Page): string {
  return text.replace(FENCED, '');
}
