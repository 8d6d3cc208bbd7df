import type { Module } from '../../../../emulator/index';
import { call, type Call, hostCall } from '../call';
import type { Context } from '../context';
import {
  decodeImage,
  LINK_SEPARATOR,
  loadImage,
  readImage,
  readImageFile,
  type Source,
  unloadImage,
} from '../driver/images';
import { CudaError } from '../status';
import { type Caller, requirePointer } from '../transport/caller';
import { arrayOf, load, loadWords, UINT, WORD } from '../transport/struct';

/** The `CUjit_option` values that give something back. Each log's size is the option after its buffer. */
const WALL_TIME = 2;
const LOG_BUFFERS = [3, 5];
const JIT_OPTIONS = { count: 'int', options: 'pointer', values: 'pointer' } as const;

/** Nothing is compiled ahead of a launch, so the logs are empty and the time is zero. */
async function answerOptions(
  { count, options, values }: Record<keyof typeof JIT_OPTIONS, number>,
  caller: Caller,
): Promise<void> {
  const [keys, words] = [await load(arrayOf(UINT, count), options, caller), await loadWords(values, count, caller)];
  keys.forEach((key, index) => {
    if (LOG_BUFFERS.includes(key) && words[index]) caller.set(words[index], Uint8Array.of(0));
    if (key === WALL_TIME || LOG_BUFFERS.includes(key - 1)) caller.setWord(values + index * WORD.size, 0);
  });
}

/** A module ends with its context. A library belongs to none. */
async function loadAs(kind: 'module' | 'library', result: number, source: Source, context: Context): Promise<void> {
  requirePointer(result);
  const modules = await loadImage(source, context);
  if (kind === 'module') context.contexts.current().images.add(modules);
  context.caller.setWord(result, context.modules.add(modules));
}

function lookUp<Found>(
  handle: number,
  name: string,
  find: (module: Module) => Found | undefined,
  { modules }: Context,
): Found {
  const found = modules.get(handle).map(find).find(Boolean);
  if (found) return found;
  const cause = `the module has no ${name}. A C++ name is mangled, unless it is declared extern "C"`;
  throw new CudaError('cudaErrorSymbolNotFound', cause, { severity: 'warning' });
}

const getKernel = hostCall(
  { result: 'pointer', module: 'pointer', name: 'string' },
  ({ result, module, name }, context, caller) => {
    const kernel = lookUp(
      module,
      name,
      ({ functions }) => (functions.get(name)?.ptx.isKernel ? functions.get(name) : undefined),
      context,
    );
    const handle = context.functions.handleOf(kernel);
    context.kernels.set(handle, kernel);
    caller.setWord(result, handle);
  },
);

const getVariable = call(
  { result: 'pointer', size: 'pointer', module: 'pointer', name: 'string' },
  ({ result, size, module, name }, context, caller) => {
    const { address, declaration } = lookUp(module, name, ({ variables }) => variables.get(name), context);
    if (result) caller.setWord(result, address);
    if (size) caller.setWord(size, declaration.size);
  },
);

const unload = hostCall({ module: 'pointer' }, ({ module }, context) => {
  const modules = context.modules.get(module);
  for (const { images } of [context.contexts.primary, ...context.contexts.handles.all()]) images.delete(modules);
  unloadImage(modules, context);
});

function loading(kind: 'module' | 'library'): Record<'data' | 'file', Call> {
  const define = kind === 'module' ? call : hostCall;
  return {
    data: define({ result: 'pointer', image: 'pointer' }, async ({ result, image }, context, caller) =>
      loadAs(kind, result, await readImage(image, caller), context),
    ),
    file: define({ result: 'pointer', path: 'string' }, ({ result, path }, context, caller) =>
      loadAs(kind, result, readImageFile(path, caller), context),
    ),
  };
}

export const MODULE_CALLS = {
  cuModuleLoad: loading('module').file,
  cuModuleLoadData: loading('module').data,
  cuModuleLoadFatBinary: loading('module').data,
  cuModuleLoadDataEx: call({ result: 'pointer', image: 'pointer', ...JIT_OPTIONS }, async (values, context, caller) => {
    await answerOptions(values, caller);
    await loadAs('module', values.result, await readImage(values.image, caller), context);
  }),
  cuModuleGetFunction: getKernel,
  cuModuleGetGlobal_v2: getVariable,
  cuModuleUnload: unload,

  cudaLibraryLoadData: loading('library').data,
  cudaLibraryLoadFromFile: loading('library').file,
  cudaLibraryGetKernel: getKernel,
  cudaLibraryGetGlobal: getVariable,
  cudaLibraryGetManaged: getVariable,
  cudaLibraryUnload: unload,

  cuLinkCreate_v2: call({ ...JIT_OPTIONS, result: 'pointer' }, async (values, { links }, caller) => {
    await answerOptions(values, caller);
    caller.setWord(values.result, links.add([]));
  }),
  cuLinkAddData_v2: call(
    { link: 'pointer', type: 'int', image: 'pointer', size: 'size' },
    async ({ link, image, size }, { links }, caller) => {
      links.get(link).push(decodeImage(await caller.read(image, size)).text);
    },
  ),
  cuLinkAddFile_v2: call({ link: 'pointer', type: 'int', path: 'string' }, ({ link, path }, { links }, caller) => {
    links.get(link).push(readImageFile(path, caller).text);
  }),
  cuLinkComplete: call(
    { link: 'pointer', image: 'pointer', size: 'pointer' },
    async ({ link, image, size }, { links }, caller) => {
      const text = links.get(link).join(LINK_SEPARATOR);
      caller.setWord(image, await caller.keepText(text));
      if (size) caller.setWord(size, Buffer.byteLength(text) + 1);
    },
  ),
  cuLinkDestroy: call({ link: 'pointer' }, ({ link }, { links }) => links.delete(link)),
};
