import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import manifest from '../../package.json';
import { ROOT } from '../../scripts/root';
import { PAGES, proseOf, type Page } from './pages';

/** As GitHub and VS Code make them from headings. */
function anchorsOf(page: Page): string[] {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\d_ -]/gu, '').replaceAll(' ', '-'));
}

function linksOf(page: Page): { path: string; anchor?: string }[] {
  return [
    ...proseOf(page)
      .replace(/`[^`]*`/g, '')
      .matchAll(/\]\((?!https:)([^#)]*)(?:#([^)]*))?\)/g),
  ].map(([, file, anchor]) => ({
    path: file ? posix.join(posix.dirname(page.name), file) : page.name,
    anchor,
  }));
}

/** What the first group of `pattern` matches anywhere in the manual, and `known` lacks. */
function unknown(pattern: RegExp, known: readonly string[]): string[] {
  const found = PAGES.flatMap(({ text }) => [...text.matchAll(pattern)].map(([, name]) => name));
  assert.notEqual(found.length, 0);
  return found.filter((name) => !known.includes(name));
}

describe('the manual', () => {
  it('links only to files and headings that exist', () => {
    const leadsNowhere = ({ path, anchor }: { path: string; anchor?: string }) =>
      !existsSync(join(ROOT, path)) ||
      (anchor !== undefined && !anchorsOf(PAGES.find(({ name }) => name === path)!).includes(anchor));
    assert.deepEqual(
      PAGES.flatMap((page) =>
        linksOf(page)
          .filter(leadsNowhere)
          .map((link) => ({ from: page.name, ...link })),
      ),
      [],
    );
  });

  it('has every page listed in the README', () => {
    const [readme, ...others] = PAGES;
    const listed = linksOf(readme).map(({ path }) => path);
    assert.deepEqual(
      others.map(({ name }) => name).filter((name) => !listed.includes(name)),
      [],
    );
  });

  it('names only npm scripts and editor commands that exist', () => {
    assert.deepEqual(unknown(/npm run ([\w:]+)/g, Object.keys(manifest.scripts)), []);
    const titles = manifest.contributes.commands.map(({ title }) => title);
    assert.deepEqual(unknown(/\*\*warpstep: (.*?)\*\*/g, titles), []);
  });
});
