import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './root';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice|third-?party-?notices)/i;

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

function notice(folder: string): string {
  const read = (file: string): string => readFileSync(join(ROOT, folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json')) as Manifest;
  const texts = readdirSync(join(ROOT, folder))
    .filter((file) => LICENCE_FILE.test(file))
    .map(read);
  if (license === undefined && texts.length === 0)
    throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = typeof author === 'object' ? author.name : author;
  return [[`${name} ${version}`, license, credit].filter(Boolean).join(', '), ...texts].join('\n\n');
}

/** The licence of each library that one of `inputs`, the files of a bundle, belongs to. */
export function licenceNotices(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []));
  const notices = ['warpstep bundles the libraries below.', ...[...folders].sort().map(notice)];
  return `${notices.join(`\n\n${'='.repeat(80)}\n`)}\n`;
}
