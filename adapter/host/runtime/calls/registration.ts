import type { Module } from '../../../../emulator/index';
import { UserError } from '../../../errors';
import { demangle } from '../../demangle';
import { FAT_HEADER_BYTES, fatBinarySize, ptxOf } from '../../fatbinary';
import { refuseClosedLibraries } from '../../libraries';
import { embeddedName, linkModules } from '../../load';
import { hostCall } from '../call';
import type { Context } from '../context';
import { type Caller, readU64 } from '../transport/caller';

const WRAPPER_BYTES = 24;
const RELOCATABLE_VERSION = 2;
/** libcudadevrt, whose functions the emulator provides itself. */
const DEVICE_RUNTIME = /^\.visible \.func .*\bcudaLaunchDeviceV2\(/m;
const SHARED_RUNTIME = 'link it with "nvcc -cudart=shared" (in CMake, -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared)';
/** For the calls with which NVIDIA's own code starts on a driver. */
const PAST_US = `If it holds a stripped static runtime, ${SHARED_RUNTIME}. Libraries such as cuBLAS are not supported.`;

/** The addresses of a wrapper's fat binaries: its own or, after a device link, those of the objects that went in. */
async function fatBinariesOf(wrapperAddress: number, caller: Caller): Promise<number[]> {
  const wrapper = await caller.read(wrapperAddress, WRAPPER_BYTES);
  if (wrapper.readUInt32LE(4) !== RELOCATABLE_VERSION) return [readU64(wrapper, 8)];
  const addresses = [];
  for (let next = readU64(wrapper, 16); ; next += 8) {
    const address = readU64(await caller.read(next, 8));
    if (address === 0) return addresses;
    addresses.push(address);
  }
}

async function readImage(wrapper: number, caller: Caller): Promise<(string | undefined)[]> {
  const texts = [];
  for (const address of await fatBinariesOf(wrapper, caller))
    texts.push(ptxOf(await caller.read(address, fatBinarySize(await caller.read(address, FAT_HEADER_BYTES)))));
  return texts;
}

/** Gives nothing for a symbol that the compiler has left out. */
function lookUp<Found>(
  context: Context,
  handle: number,
  name: string,
  find: (module: Module) => Found | undefined,
): Found | undefined {
  const { modules, lacksPtx } = context.images.get(handle);
  const found = modules.map(find).find(Boolean);
  if (found || !lacksPtx) return found;
  throw new UserError(
    `The program holds machine code for ${demangle(name)}, but no PTX. ` +
      'Build it with "nvcc -arch=sm_89" and without -dlto, or with: warpstep build -- <command>',
  );
}

/** Libraries that instantiate one template can share its host function. The first to register outlives the others. */
function register<Value>(
  table: Map<number, Value>,
  host: number,
  value: Value | undefined,
  undo: (() => void)[],
): void {
  if (!value || table.has(host)) return;
  table.set(host, value);
  undo.push(() => table.delete(host));
}

const SYMBOL = { module: 'pointer', host: 'pointer', deviceAddress: 'pointer', name: 'string' } as const;

/** What nvcc's start-up code calls, and what the shim calls for itself. */
export const REGISTRATION_CALLS = {
  // Missing PTX is harmless until something is registered: a device link adds an empty module that has none.
  __warpstepRegister: hostCall({ wrapper: 'pointer' }, async ({ wrapper }, context, caller) => {
    const texts = await readImage(wrapper, caller);
    const sources = texts
      .flatMap((text) => (text && !DEVICE_RUNTIME.test(text) ? text : []))
      .map((text, index) => ({ text, name: embeddedName(text, `module${context.loaded.length + index + 1}`) }));
    const modules = linkModules(context.executor, sources);
    context.loaded.push(...modules);
    return context.images.add({ modules, lacksPtx: texts.includes(undefined), undo: [] });
  }),

  __cudaRegisterFunction: hostCall(SYMBOL, ({ module, host, name }, context) => {
    const kernel = lookUp(context, module, name, ({ functions }) => functions.get(name));
    register(context.kernels, host, kernel, context.images.get(module).undo);
  }),

  __cudaRegisterVar: hostCall(SYMBOL, ({ module, host, name }, context) => {
    const variable = lookUp(context, module, name, ({ variables }) => variables.get(name));
    register(context.symbols, host, variable, context.images.get(module).undo);
  }),

  __cudaRegisterManagedVar: hostCall(SYMBOL, async ({ module, host, name }, context, caller) => {
    const variable = lookUp(context, module, name, ({ variables }) => variables.get(name));
    if (!variable) throw new UserError(`The program's PTX lacks the __managed__ variable ${demangle(name)}.`);
    if (!context.symbols.has(variable.address)) await context.memory.share(variable.address, variable.declaration.size);
    register(context.symbols, variable.address, variable, context.images.get(module).undo);
    caller.setWord(host, variable.address);
  }),

  __cudaRegisterFatBinaryEnd: hostCall({}, () => {}),

  __warpstepUnregister: hostCall({ module: 'pointer' }, ({ module: handle }, context) => {
    const { modules, undo } = context.images.get(handle);
    for (const step of undo) step();
    for (const module of modules) {
      for (const { address } of module.variables.values()) context.memory.unshare(address);
      context.loaded.splice(context.loaded.indexOf(module), 1);
      module.unload();
    }
    context.images.delete(handle);
  }),

  __warpstepRefuse: hostCall({ name: 'string' }, ({ name }) => {
    const advice = name.startsWith('cuGetProcAddress') ? ` ${PAST_US}` : '';
    throw new UserError(`The program called ${name}, which warpstep does not support.${advice}`);
  }),

  __warpstepClosedLibrary: hostCall({ name: 'string' }, ({ name }) => refuseClosedLibraries([name], 'The program')),

  __warpstepStripped: hostCall({ library: 'string' }, ({ library }) => {
    throw new UserError(
      `${library || 'The program'} holds nvcc's static runtime and is stripped, so warpstep cannot take its calls. ` +
        `Leave out -s and strip, or ${SHARED_RUNTIME}.`,
    );
  }),

  __warpstepUnpatchable: hostCall({ library: 'string' }, ({ library }) => {
    throw new UserError(
      `${library || 'The program'} holds nvcc's static runtime, which warpstep cannot replace on this system. ` +
        `To run it, ${SHARED_RUNTIME}.`,
    );
  }),

  __warpstepDriverLoaded: hostCall({}, () => {
    throw new UserError(
      `The program asked for the CUDA driver's private tables, and so went past warpstep. ${PAST_US}`,
    );
  }),
};
