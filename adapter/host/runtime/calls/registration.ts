import type { Module } from '../../../../emulator/index';
import { UserError } from '../../../errors';
import { demangle } from '../../demangle';
import { FAT_HEADER_BYTES, fatBinarySize, ptxOf } from '../../fatbinary';
import { embeddedName, loadModule } from '../../load';
import { hostCall } from '../call';
import { type Caller, readU64 } from '../caller';
import type { Context } from '../context';

const WRAPPER_BYTES = 16;
const RELOCATABLE_VERSION = 2;

export const REBUILD_ADVICE = 'Link it with "nvcc -cudart=shared", or give warpstep its source files.';

async function readPtx(wrapperAddress: number, caller: Caller): Promise<string | undefined> {
  const wrapper = await caller.read(wrapperAddress, WRAPPER_BYTES);
  if (wrapper.readUInt32LE(4) === RELOCATABLE_VERSION) {
    throw new UserError('Relocatable device code is not supported. Build without -rdc=true and -dc.');
  }
  const address = readU64(wrapper, 8);
  return ptxOf(await caller.read(address, fatBinarySize(await caller.read(address, FAT_HEADER_BYTES))));
}

const SYMBOL = { module: 'pointer', host: 'pointer', deviceAddress: 'pointer', name: 'string' } as const;

function moduleOf(context: Context, handle: number, symbol: string): Module {
  if (handle !== 0) return context.modules.get(handle);
  throw new UserError(
    `The program holds machine code for ${demangle(symbol)}, but no PTX. Build it with "nvcc -arch=sm_89".`,
  );
}

/** What nvcc's start-up code calls, and what the shim calls for itself. */
export const REGISTRATION_CALLS = {
  // A module with no PTX gets the handle 0. It is harmless if it is empty, as those of device linking are.
  __cudaRegisterFatBinary: hostCall({ wrapper: 'pointer' }, async ({ wrapper }, context, caller) => {
    const text = await readPtx(wrapper, caller);
    if (!text) return 0;
    const module = loadModule(context.executor, text, embeddedName(text, `module${context.loaded.length + 1}`));
    context.loaded.push(module);
    return context.modules.add(module);
  }),

  __cudaRegisterFunction: hostCall(SYMBOL, ({ module, host, name }, context) => {
    const kernel = moduleOf(context, module, name).functions.get(name);
    if (kernel) context.kernels.set(host, kernel);
  }),

  __cudaRegisterVar: hostCall(SYMBOL, ({ module, host, name }, context) => {
    const variable = moduleOf(context, module, name).variables.get(name);
    if (variable) context.symbols.set(host, variable);
  }),

  __cudaRegisterManagedVar: hostCall(SYMBOL, async ({ module, host, name }, context, caller) => {
    const variable = moduleOf(context, module, name).variables.get(name);
    if (!variable) throw new UserError(`The program's PTX lacks the __managed__ variable ${demangle(name)}.`);
    context.symbols.set(variable.address, variable);
    await context.memory.share(variable.address, variable.declaration.size);
    caller.setWord(host, variable.address);
  }),

  __cudaRegisterFatBinaryEnd: hostCall({}, () => {}),

  __warpstepRefuse: hostCall({ name: 'string' }, ({ name }) => {
    throw new UserError(`The program called ${name}, which warpstep does not support.`);
  }),

  __warpstepDriverLoaded: hostCall({}, () => {
    throw new UserError(
      'The program loaded the CUDA driver (libcuda.so.1) and so went past warpstep. ' +
        `The usual cause is nvcc's default, the static runtime. ${REBUILD_ADVICE} ` +
        'The driver API and libraries such as cuBLAS are not supported.',
    );
  }),
};
