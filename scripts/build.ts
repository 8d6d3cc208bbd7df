import { build, type BuildOptions, type Plugin } from 'esbuild';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { licenceNotices } from './licences';
import { ROOT } from './root';

/** The demangler's WebAssembly lies beside the bundles, so that only a run that needs it pays to read it. */
const DEMANGLER: Plugin = {
  name: 'demangler',
  setup(bundler): void {
    bundler.onLoad({ filter: /demangler-binary\.ts$/ }, () => ({
      contents: `
        import { readFileSync } from 'node:fs';
        import { join } from 'node:path';
        import file from 'gecko-profiler-demangle/index_bg.wasm';
        export const demanglerBinary = () => readFileSync(join(__dirname, file));`,
    }));
  },
};

const OPTIONS = {
  absWorkingDir: ROOT,
  entryPoints: {
    warpstep: 'adapter/cli/main.ts',
    extension: 'extension/main.ts',
    'ptx-server': 'extension/language/server/main.ts',
    'lanes-page': 'extension/views/page/lanes.ts',
    'buffer-page': 'extension/views/page/buffer.ts',
    views: 'extension/views/page/views.css',
    library: 'adapter/library/index.ts',
  },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  plugins: [DEMANGLER],
  loader: { '.wasm': 'file' },
  assetNames: 'demangler',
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
function writeAtomically(path: string, contents: Uint8Array | string): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents, { mode: path.endsWith('warpstep.js') ? 0o755 : 0o644 });
  renameSync(draft, path);
}

async function main(): Promise<void> {
  const { outputFiles, metafile } = await build(OPTIONS);
  for (const { path, contents } of outputFiles) writeAtomically(path, contents);
  writeAtomically(join(ROOT, 'dist', 'library.d.ts'), readFileSync(join(ROOT, 'adapter/library/api.ts')));
  writeAtomically(join(ROOT, 'dist', 'third-party-licences.txt'), licenceNotices(Object.keys(metafile.inputs)));
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
