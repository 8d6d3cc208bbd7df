import type { Context } from '../context';
import type { Graph } from '../graphs/graph';
import { runGraph, runConditional } from '../graphs/run';
import { copy, type Copy, fill, type Fill } from '../memory/transfer';
import { type KernelRun, runKernel } from './launch';
import type { CudaEvent } from './streams';

/** Recording takes a microsecond, so that two events are never at the same time. */
const RECORD_TIME = 1000;

/** One operation of a stream, or one node of a graph. */
export type Work =
  | KernelRun
  /** `declared` is the `cudaMemcpy3DParms` that it came from, if any. */
  | { readonly kind: 'memcpy'; readonly copy: Copy; readonly declared?: Buffer }
  | { readonly kind: 'memset'; readonly fill: Fill }
  /** A callback that is given a `stream` takes that and a status ahead of its data. */
  | { readonly kind: 'host'; readonly callback: number; readonly data: bigint; readonly stream?: number }
  | { readonly kind: 'graph'; readonly graph: Graph }
  | { readonly kind: 'empty' }
  | { readonly kind: 'wait'; readonly event: CudaEvent }
  | { readonly kind: 'record'; readonly event: CudaEvent }
  | { readonly kind: 'allocate'; readonly address: number; readonly size: number }
  | { readonly kind: 'free'; readonly address: number }
  /** `condition` is a conditional handle. */
  | {
      readonly kind: 'conditional';
      readonly form: 'if' | 'while' | 'switch';
      readonly condition: number;
      readonly bodies: readonly Graph[];
    };

export type WorkOf<Kind extends Work['kind']> = Extract<Work, { kind: Kind }>;

async function callHost({ callback, data, stream }: WorkOf<'host'>, { memory, caller }: Context): Promise<void> {
  await memory.synchronize();
  await caller.callBack(callback, stream === undefined ? [data, 0n] : [BigInt(stream), data]);
}

export function perform(work: Work, context: Context): Promise<void> | void {
  switch (work.kind) {
    case 'kernel':
      return runKernel(work, context);
    case 'memcpy':
      return copy(work.copy, context);
    case 'memset':
      return fill(work.fill, context);
    case 'host':
      return callHost(work, context);
    case 'graph':
      return runGraph(work.graph, context);
    case 'conditional':
      return runConditional(work, context);
    case 'record':
      return void (work.event.recordedAt = context.device.clock + (context.transferTime += RECORD_TIME));
    case 'allocate':
      return context.graphs.memory.claim(work.address);
    case 'free':
      return context.free(work.address);
    case 'empty':
    case 'wait':
  }
}

/** Does the work now, which keeps every order that streams and events can ask for. A capturing stream records it. */
export function submit(handle: number, work: Work, context: Context): Promise<void> | void {
  const stream = context.streams.use(handle);
  return stream.capture ? stream.capture.add(stream, work) : perform(work, context);
}

/** For a call that waits until its work is done. */
export async function submitAndWait(work: Work, context: Context): Promise<void> {
  context.streams.waitFor(0);
  await perform(work, context);
  await context.memory.synchronize();
}
