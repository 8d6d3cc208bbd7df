import { build, type BuildOptions, type Plugin } from 'esbuild';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { CODE_CACHE, commandScript } from '../adapter/cli/script';
import { licenceNotices } from './licences';
import { ROOT } from './root';

const DIST = join(ROOT, 'dist');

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
    warpstep: 'adapter/cli/start.ts',
    command: 'adapter/cli/main.ts',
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

/** Of every function, and not only those that run at the start. V8 takes it only under the flags that a run has. */
function bytecode(): Buffer {
  setFlagsFromString('--no-lazy');
  const script = commandScript(DIST);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

async function main(): Promise<void> {
  const { outputFiles, metafile } = await build(OPTIONS);
  rmSync(join(DIST, CODE_CACHE), { force: true });
  for (const { path, contents } of outputFiles) writeAtomically(path, contents);
  writeAtomically(join(DIST, CODE_CACHE), bytecode());
  writeAtomically(join(DIST, 'library.d.ts'), readFileSync(join(ROOT, 'adapter/library/api.ts')));
  writeAtomically(join(DIST, 'third-party-licences.txt'), licenceNotices(Object.keys(metafile.inputs)));
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
