import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

// Each list runs from top to bottom. A folder imports only from the folders after it.
const ADAPTER_LAYERS = ['cli', 'library', 'dap', 'terminal', 'engine', 'symbols', 'host'];
const EMULATOR_LAYERS = ['machine', 'checks', 'jit', 'isa', 'ptx'];

const folders = (names, start = '(\\.\\./)+') => ({
  regex: `^${start}(adapter/|emulator/)?(${names.join('|')})(/|$)`,
  message: 'Imports point down the layers, never up. See docs/architecture.md.',
});
const TOOLING = ['test', 'bench', 'scripts'];
const EMULATOR_INSIDES = { regex: '(^|/)emulator/(?!index$)', message: 'Import the emulator from emulator/index.ts.' };
const EMULATOR_INDEX = { regex: '^(\\.\\./)*\\.\\.(/index)?$', message: 'Import from the file that defines it.' };
const EDITOR = { regex: '^vscode$', message: 'Only extension/ knows the editor.' };
const NO_SYSTEM = 'The emulator knows no file system or process.';
const SYSTEM = { regex: '^(node:)?(fs|path|os|net|process|child_process|worker_threads)(/|$)', message: NO_SYSTEM };

const UNMARKED_WRITE = {
  selector:
    'MemberExpression[property.name=/^(set|fill|copyWithin)$/] CallExpression[callee.property.name=/^(bytes|peek)$/]',
  message: 'The checks would take these bytes for unwritten. Use memory.write or DeviceAccess.write.',
};

const forbid = (files, ...patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });
const adapterLayer = (files, above) =>
  forbid([files], folders([...TOOLING, 'extension', ...above]), EMULATOR_INSIDES, EDITOR);
const emulatorLayer = (files, above, ...more) =>
  forbid([files], folders([...TOOLING, 'extension', 'adapter', ...above]), SYSTEM, EDITOR, ...more);

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['**/*.ts'],
    ignores: ['test/**'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // A callback takes its types from the place that it is passed to.
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
    },
  },
  {
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },

  {
    files: ['adapter/**'],
    rules: { 'no-restricted-syntax': ['error', UNMARKED_WRITE] },
  },

  forbid(['bench/**', 'scripts/**'], EMULATOR_INSIDES),
  forbid(['extension/**'], folders(TOOLING), EMULATOR_INSIDES),
  adapterLayer('adapter/**', []),
  forbid(['adapter/errors.ts'], folders(ADAPTER_LAYERS, '\\./'), folders(['extension']), EMULATOR_INSIDES, EDITOR),
  ADAPTER_LAYERS.map((layer, depth) => adapterLayer(`adapter/${layer}/**`, ADAPTER_LAYERS.slice(0, depth))),
  emulatorLayer('emulator/**', []),
  EMULATOR_LAYERS.map((layer, depth) =>
    emulatorLayer(`emulator/${layer}/**`, EMULATOR_LAYERS.slice(0, depth), EMULATOR_INDEX),
  ),
  { files: ['emulator/**'], rules: { 'no-restricted-globals': ['error', { name: 'process', message: NO_SYSTEM }] } },
);
