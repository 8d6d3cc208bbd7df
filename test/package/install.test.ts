import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root';
import { folderWith, TEST_ENV } from '../support/cli';
import { needsCompiler } from '../support/compiler';

function run(cwd: string, command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd, env: TEST_ENV, encoding: 'utf8', stdio: 'pipe' });
}

describe('the npm package, installed in a folder with spaces and accents', () => {
  const project = join(folderWith({ 'mes données/café crème/package.json': '{}' }), 'mes données/café crème');
  const installed = join(project, 'node_modules/warpstep');
  const warpstep = (...args: string[]) => run(project, join(project, 'node_modules/.bin/warpstep'), ...args);

  before(() => {
    run(ROOT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', project);
    const tarball = readdirSync(project).find((name) => name.endsWith('.tgz'))!;
    run(project, 'npm', 'install', '--offline', '--no-audit', '--no-fund', `./${tarball}`);
    cpSync(join(installed, 'examples'), project, { recursive: true });
  });

  it('holds no source or tests, and brings no other package', () => {
    const folders = readdirSync(installed, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    assert.deepEqual(folders.map(({ name }) => name).sort(), ['dist', 'docs', 'examples']);
    assert.deepEqual(
      readdirSync(join(project, 'node_modules')).filter((name) => !name.startsWith('.')),
      ['warpstep'],
    );
  });

  it('carries the licences of the libraries in its bundle', () => {
    const notices = readFileSync(join(installed, 'dist/third-party-licences.txt'), 'utf8');
    for (const library of ['commander', 'zod', '@vscode/debugadapter']) {
      assert.match(notices, new RegExp(`^${library} \\d[^=]+Permission is hereby granted`, 'm'));
    }
  });

  it('runs a .ptx file', () => {
    assert.match(warpstep('run', 'mandelbrot.ptx', '--grid', '3', '--block', '40'), /120 CUDA threads in 3 blocks/);
  });

  describe('as a library', () => {
    const page = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
    const [example, printed] = [...page.matchAll(/^```\w+\r?\n([^]*?)^```/gm)].map(([, text]) => text);

    it("type-checks the manual's example in a strict project, and runs it", () => {
      writeFileSync(join(project, 'example.mts'), example);
      const strict = ['--strict', '--exactOptionalPropertyTypes', '--module', 'nodenext', '--target', 'es2022'];
      run(project, process.execPath, require.resolve('typescript/bin/tsc'), ...strict, 'example.mts');
      assert.equal(run(project, process.execPath, 'example.mjs'), printed);
    });

    it('can be required', () => {
      assert.equal(run(project, process.execPath, '-p', "Object.keys(require('warpstep')).join()"), 'launch\n');
    });
  });

  describe('with a compiler', () => {
    needsCompiler();

    it('builds and runs a .cu file', () => {
      assert.match(warpstep('run', 'reduce.cu'), /^sum = 524800$/m);
    });
  });
});
