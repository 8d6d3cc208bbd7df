import { build, type BuildOptions } from 'esbuild';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { licenceNotices } from './licences';
import { ROOT } from './root';

const OPTIONS = {
  absWorkingDir: ROOT,
  entryPoints: { warpstep: 'adapter/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
  // Less text to scan at each start. Names stay, so that a stack in a bug report can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  legalComments: 'none',
  metafile: true,
  write: false,
} satisfies BuildOptions;

/** A run or another build that starts meanwhile sees the old file or the new one, never a part. */
function writeAtomically(path: string, contents: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents, { mode: contents.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(draft, path);
}

async function main(): Promise<void> {
  const { outputFiles, metafile } = await build(OPTIONS);
  for (const { path, text } of outputFiles) writeAtomically(path, text);
  writeAtomically(join(ROOT, 'dist', 'third-party-licences.txt'), licenceNotices(Object.keys(metafile.inputs)));
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
