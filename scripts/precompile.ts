// Remakes the .ptx files in examples/, which run where no compiler is installed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { requireNvcc } from '../adapter/host/build/toolchain';
import { ROOT } from './root';

const EXAMPLES = join(ROOT, 'examples');
export const PRECOMPILED = ['mandelbrot.cu', 'off-by-one.cu', 'race.cu', 'ripple.cu'];
const DEBUG_BUILD = ['-G', '-arch=compute_89', '-Xcicc', '--Xopt', '-Xcicc', '-opt-bisect-limit=1'];

/** The first line of a precompiled file. It shows when the source has changed since. */
export function stamp(source: string): string {
  const text = readFileSync(join(EXAMPLES, source), 'utf8').replaceAll('\r\n', '\n');
  return `// Made by \`npm run precompile\` from ${source}, SHA-256 ${createHash('sha256').update(text).digest('hex')}`;
}

/** DWARF names the compiler's folder, as bytes. Offsets count those bytes, so what replaces them is as long. */
function withoutBuildFolder(ptx: string): string {
  const bytes = Buffer.from(EXAMPLES);
  const here = Buffer.from('.'.padEnd(bytes.length, '/'));
  return ptx.replace(new RegExp([...bytes].join('(?:,|\\s+\\.b8 )'), 'g'), here.join(','));
}

function withRelativeFiles(ptx: string): string {
  return ptx
    .replaceAll(`"${EXAMPLES}/`, '"')
    .replace(/(\.file\s+\d+ ")\/[^"]*\/(targets\/[^"/]+\/include\/)/g, '$1cuda/$2')
    .replace(/(\.file\s+\d+ ")\/[^"]*\/(include\/)/g, '$1system/$2');
}

function precompile(source: string): void {
  const output = join(EXAMPLES, source.replace(/\.cu$/, '.ptx'));
  execFileSync(requireNvcc(process.env), [...DEBUG_BUILD, '-ptx', source, '-o', output], {
    cwd: EXAMPLES,
    stdio: 'pipe',
  });
  writeFileSync(output, `${stamp(source)}\n${withRelativeFiles(withoutBuildFolder(readFileSync(output, 'utf8')))}`);
}

if (require.main === module) PRECOMPILED.forEach(precompile);
