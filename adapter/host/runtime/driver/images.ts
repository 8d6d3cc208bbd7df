import { readFileSync, realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Module } from '../../../../emulator/index';
import { reasonOf, UserError } from '../../../errors';
import { FAT_HEADER_BYTES, fatBinarySize, ptxOf } from '../../fatbinary';
import { embeddedName, linkModules } from '../../load';
import type { Context } from '../context';
import { CudaError } from '../status';
import type { Caller } from '../transport/caller';
import { load, UINT, WORD } from '../transport/struct';

const MAGIC = { fatBinary: 0xba55ed50, wrapper: 0x466243b1, elf: 0x464c457f };
/** What we link is still PTX: the texts, with this line between them. */
export const LINK_SEPARATOR = '\n// warpstep: next linked module\n';

export interface Source {
  readonly text: string;
  readonly name?: string;
}

function noPtx(): UserError {
  return new UserError(
    'The program loaded a module that holds machine code, but no PTX. Build it with "nvcc -ptx", or "nvcc -fatbin -arch=sm_89".',
  );
}

export function decodeImage(bytes: Buffer, name?: string): Source {
  const magic = bytes.length >= UINT.size ? bytes.readUInt32LE() : 0;
  if (magic === MAGIC.elf) throw noPtx();
  if (magic !== MAGIC.fatBinary) return { text: bytes.toString().replace(/^\uFEFF|\0[^]*/g, ''), name };
  const text = ptxOf(bytes);
  if (text === undefined) throw noPtx();
  return { text };
}

/** An image in memory comes with no size. */
export async function readImage(address: number, caller: Caller): Promise<Source> {
  const magic = await load(UINT, address, caller);
  if (magic === MAGIC.elf) throw noPtx();
  if (magic === MAGIC.wrapper) return readImage(await load(WORD, address + WORD.size, caller), caller);
  if (magic !== MAGIC.fatBinary) return decodeImage(Buffer.from(await caller.readText(address)));
  return decodeImage(await caller.read(address, fatBinarySize(await caller.read(address, FAT_HEADER_BYTES))));
}

export function readImageFile(path: string, { thread }: Caller): Source {
  let file: string;
  let bytes: Buffer;
  try {
    file = realpathSync.native(isAbsolute(path) ? path : `/proc/${thread}/cwd/${path}`);
    bytes = readFileSync(file);
  } catch (error) {
    throw new CudaError('cudaErrorFileNotFound', `cannot read ${path}: ${reasonOf(error)}`, { severity: 'warning' });
  }
  return decodeImage(bytes, file);
}

export async function loadImage({ text, name }: Source, context: Context): Promise<readonly Module[]> {
  const first = [...context.modules.all()].length + 1;
  const sources = text
    .split(LINK_SEPARATOR)
    .map((part, index) => ({ text: part, name: name ?? embeddedName(part, `loaded${first + index}`) }));
  let modules: Module[];
  try {
    modules = linkModules(context.executor, sources);
  } catch (error) {
    throw error instanceof UserError ? new CudaError('cudaErrorInvalidPtx', error.message) : error;
  }
  for (const { variables } of modules) {
    for (const { address, declaration } of variables.values())
      if (declaration.managed) await context.memory.share(address, declaration.size);
  }
  return modules;
}

export function unloadImage(modules: readonly Module[], context: Context): void {
  context.modules.forget(modules);
  for (const module of modules) {
    for (const kernel of module.functions.values()) context.kernels.delete(context.functions.handleOf(kernel));
    for (const { address } of module.variables.values()) context.memory.unshare(address);
    module.unload();
  }
}
