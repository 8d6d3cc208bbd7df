import { __wbg_set_wasm, __wbindgen_init_externref_table, demangle_any } from 'gecko-profiler-demangle/index_bg.js';
import { demanglerBinary } from './demangler-binary';

let started = false;

/** The package expects a bundler to instantiate its WebAssembly at start-up. Most runs never need it. */
function start(): void {
  const imports = { './index_bg.js': { __wbindgen_init_externref_table } };
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(demanglerBinary()), imports);
  __wbg_set_wasm(exports);
  (exports.__wbindgen_start as () => void)();
  started = true;
}

/** With -rdc, nvcc puts the length and the text of a name for the file before each static kernel or variable. */
export function withoutFilePrefix(symbol: string): string {
  const prefix = /^__nv_static_(\d+)_/.exec(symbol);
  return prefix ? symbol.slice(prefix[0].length + Number(prefix[1]) + 1) : symbol;
}

/** `_Z3addPfi` gives `add(float*, int)`. A name that is not mangled comes back as it is. */
export function demangle(prefixed: string): string {
  const name = withoutFilePrefix(prefixed);
  if (!name.startsWith('_Z')) return name;
  if (!started) start();
  return demangle_any(name);
}

/** The name as a launch spells it: `void ns::sum<4>(int*)` gives `ns::sum<4>`. */
export function plainName(symbol: string): string {
  const signature = demangle(symbol)
    .replace(/^void /, '')
    .replaceAll('(anonymous namespace)::', '');
  let depth = 0;
  for (let index = signature.length - 1; signature.endsWith(')') && index > 0; index--) {
    if (signature[index] === ')') depth++;
    if (signature[index] === '(' && --depth === 0) return signature.slice(0, index);
  }
  return signature;
}
