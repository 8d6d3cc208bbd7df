import { BOX_COPY } from '../calls/copies';
import { POOL_PROPERTIES } from '../calls/pools';
import { requireCallback } from '../calls/streams';
import type { Context } from '../context';
import { checkLaunch, type KernelRun, readArguments, readExtra } from '../execution/launch';
import type { Work, WorkOf } from '../execution/work';
import { encodeCopy } from '../memory/copy-3d';
import { invalidValue, unsupported } from '../status';
import { arrayOf, bytesOf, DIM3, load, OPAQUE, struct, UINT, WORD, wordBytes } from '../transport/struct';
import { Graph } from './graph';

/** By `cudaGraphNodeType`. */
export const NODE_TYPES: readonly (Work['kind'] | undefined)[] = [
  ...(['kernel', 'memcpy', 'memset', 'host', 'graph', 'empty', 'wait', 'record'] as const),
  ...([undefined, undefined, 'allocate', 'free', undefined, 'conditional'] as const),
];

const KERNEL = struct({ handle: WORD, grid: DIM3, block: DIM3, sharedBytes: UINT, list: WORD, extra: WORD });
const MEMSET = struct({ to: WORD, pitch: WORD, value: UINT, elementBytes: UINT, count: WORD, height: WORD });
const HOST = struct({ callback: WORD, data: OPAQUE });
const ALLOCATION = struct({ pool: POOL_PROPERTIES, access: arrayOf(WORD, 2), size: WORD, address: WORD });
const CONDITIONAL = struct({ condition: WORD, type: UINT, count: UINT, bodies: WORD });
/** `cudaGraphConditionalNodeType`, with the most bodies that each may have. */
const FORMS = [
  ['if', 2],
  ['while', 1],
  ['switch', 2 ** 16],
] as const;
/** The bytes ahead of the union in `cudaGraphNodeParams`, and ahead of the copy in `cudaMemcpyNodeParams`. */
const HEADER_BYTES = 16;

export async function readKernel(address: number, context: Context): Promise<Work> {
  const { caller } = context;
  const { handle, list, extra, ...shape } = await load(KERNEL, address, caller);
  const kernel = context.kernel(handle);
  const parameters = await (extra && !list ? readExtra(kernel, extra, caller) : readArguments(kernel, list, caller));
  const run: KernelRun = { kind: 'kernel', handle, kernel, shape, parameters, cooperative: false };
  checkLaunch(run, context);
  return run;
}

export async function readMemset(address: number, { caller }: Context): Promise<Work> {
  const { count, ...fill } = await load(MEMSET, address, caller);
  if (![1, 2, 4].includes(fill.elementBytes)) throw invalidValue(`an element cannot have ${fill.elementBytes} bytes`);
  const width = count * fill.elementBytes;
  return { kind: 'memset', fill: { ...fill, width, pitch: fill.height > 1 ? fill.pitch : width } };
}

export async function readHost(address: number, { caller }: Context): Promise<Work> {
  const { callback, data } = await load(HOST, address, caller);
  return { kind: 'host', callback: requireCallback(callback), data };
}

/** Also tells the program the address, in the last field. */
export async function readAllocation(address: number, { caller, graphs }: Context): Promise<Work> {
  const { size } = await load(ALLOCATION, address, caller);
  const reserved = await graphs.memory.reserve(size);
  caller.setWord(address + ALLOCATION.size - WORD.size, reserved);
  return { kind: 'allocate', address: reserved, size };
}

export function freeing(address: number, { graphs }: Context): Work {
  if (!graphs.memory.has(address)) throw invalidValue('a graph can free only what a graph allocates');
  return { kind: 'free', address };
}

export function embedding(graph: number, { graphs }: Context): Work {
  return { kind: 'graph', graph: graphs.templates.get(graph).clone() };
}

/** Also tells the program the empty bodies, in the last field. */
async function readConditional(address: number, { caller, graphs }: Context): Promise<Work> {
  const { condition, type, count } = await load(CONDITIONAL, address, caller);
  const [form, most] = FORMS.at(type) ?? [];
  if (!form || count < 1 || count > most!)
    throw invalidValue(`a conditional node of type ${type} cannot have ${count} bodies`);
  graphs.conditions.get(condition);
  const bodies = Array.from({ length: count }, () => new Graph());
  const list = await caller.keep(wordBytes(bodies.map((body) => graphs.templates.add(body))));
  caller.setWord(address + CONDITIONAL.size - WORD.size, list);
  return { kind: 'conditional', form, condition, bodies };
}

/** Reads `cudaGraphNodeParams`, which can describe a node of any type. */
export async function readNode(start: number, context: Context): Promise<Work> {
  const type = await load(UINT, start, context.caller);
  const address = start + HEADER_BYTES;
  const first = await load(WORD, address, context.caller);
  const kind = NODE_TYPES[type];
  if (!kind) throw unsupported(`made a graph node of type ${type}`);
  const readers: Record<Work['kind'], () => Work | Promise<Work>> = {
    kernel: () => readKernel(address, context),
    memcpy: () => BOX_COPY.build({ description: address + HEADER_BYTES }, context),
    memset: () => readMemset(address, context),
    host: () => readHost(address, context),
    graph: () => embedding(first, context),
    empty: () => ({ kind: 'empty' }),
    wait: () => ({ kind: 'wait', event: context.events.get(first) }),
    record: () => ({ kind: 'record', event: context.events.get(first) }),
    allocate: () => readAllocation(address, context),
    free: () => freeing(first, context),
    conditional: () => readConditional(address, context),
  };
  return readers[kind]();
}

/** The program may change the arguments that it is shown, so each node has its own copy of them. */
const shownArguments = new WeakMap<KernelRun, number>();

async function writeKernel(run: KernelRun, { caller }: Context): Promise<Buffer> {
  if (!shownArguments.has(run)) {
    const values = await caller.lodge(run.parameters);
    shownArguments.set(run, await caller.lodge(wordBytes(run.kernel.parameters.map(({ offset }) => values + offset))));
  }
  return bytesOf(KERNEL, { handle: run.handle, ...run.shape, list: shownArguments.get(run)!, extra: 0 });
}

function writeAllocation({ size, address }: WorkOf<'allocate'>): Buffer {
  const pool = { type: 1, handleTypes: 0, location: { type: 1, id: 0 }, security: 0, maxBytes: 0, reserved: [] };
  return bytesOf(ALLOCATION, { pool, access: [], size, address });
}

/** What the call that gets a node's parameters gives. */
export function writeNode(work: Work, context: Context): Buffer | Promise<Buffer> {
  switch (work.kind) {
    case 'kernel':
      return writeKernel(work, context);
    case 'memcpy':
      return work.declared ?? encodeCopy(work.copy);
    case 'memset': {
      const { width, elementBytes = 1 } = work.fill;
      return bytesOf(MEMSET, { ...work.fill, elementBytes, count: width / elementBytes });
    }
    case 'host':
      return bytesOf(HOST, work);
    case 'graph':
      return wordBytes([context.graphs.templates.add(work.graph)]);
    case 'wait':
    case 'record':
      return wordBytes([context.events.handleOf(work.event)]);
    case 'allocate':
      return writeAllocation(work);
    case 'free':
      return wordBytes([work.address]);
    default:
      return Buffer.alloc(0);
  }
}
