import { call } from '../call';
import type { Context } from '../context';
import type { CudaEvent } from '../execution/streams';
import { submit } from '../execution/work';
import { CudaError, invalidValue, unsupported } from '../status';
import type { Caller } from '../transport/caller';

const FLAGS = { disableTiming: 2, interprocess: 4, all: 7 };
/** In a capture, this flag asks for a node of its own in place of an edge. */
const EXTERNAL = 1;
const NANOSECONDS_PER_MILLISECOND = 1e6;

type Use = { readonly event: number; readonly stream: number; readonly flags?: number };

function create(
  { result, flags = 0 }: { readonly result: number; readonly flags?: number },
  { events }: Context,
  caller: Caller,
): void {
  if (flags & ~FLAGS.all) throw invalidValue(`${flags} is not a set of flags for an event`);
  if (flags & FLAGS.interprocess) throw unsupported('created an event with cudaEventInterprocess');
  caller.setWord(result, events.add({ timed: !(flags & FLAGS.disableTiming) }));
}

export function recordEvent(
  { event: handle, stream: streamHandle, flags = 0 }: Use,
  context: Context,
): Promise<void> | void {
  const [event, stream] = [context.events.get(handle), context.streams.use(streamHandle)];
  const { capture } = stream;
  event.captured = capture && !(flags & EXTERNAL) ? { capture, nodes: capture.frontier(stream) } : undefined;
  if (!event.captured) return submit(streamHandle, { kind: 'record', event }, context);
}

function wait({ event: handle, stream: streamHandle, flags = 0 }: Use, context: Context): Promise<void> | void {
  const [event, stream] = [context.events.get(handle), context.streams.use(streamHandle)];
  if (flags & EXTERNAL) return submit(streamHandle, { kind: 'wait', event }, context);
  const { captured } = event;
  if (captured && !captured.capture.closed) captured.capture.follow(stream, captured.nodes);
}

function settled(handle: number, { events }: Context): CudaEvent {
  const event = events.get(handle);
  const capture = event.captured?.capture;
  if (capture && !capture.closed)
    throw capture.spoil('cudaErrorCapturedEvent', 'the event was recorded in a stream that is being captured');
  return event;
}

function timeOf(handle: number, context: Context): number {
  const { timed, recordedAt } = settled(handle, context);
  if (timed && recordedAt !== undefined) return recordedAt;
  const cause = timed ? 'has not been recorded' : 'was created with cudaEventDisableTiming';
  throw new CudaError('cudaErrorInvalidResourceHandle', `one of the events ${cause}`);
}

const waitOnHost = call({ event: 'pointer' }, ({ event }, context) => {
  settled(event, context);
  return context.memory.synchronize();
});

const elapsedTime = call(
  { result: 'pointer', start: 'pointer', end: 'pointer' },
  ({ result, start, end }, context, caller) =>
    caller.set(result, Float32Array.of((timeOf(end, context) - timeOf(start, context)) / NANOSECONDS_PER_MILLISECOND)),
);

export const EVENT_CALLS = {
  cudaEventCreate: call({ result: 'pointer' }, create),
  cudaEventCreateWithFlags: call({ result: 'pointer', flags: 'int' }, create),
  cudaEventDestroy: call({ event: 'pointer' }, ({ event }, { events }) => events.delete(event)),
  cudaEventRecord: call({ event: 'pointer', stream: 'pointer' }, recordEvent),
  cudaEventRecordWithFlags: call({ event: 'pointer', stream: 'pointer', flags: 'int' }, recordEvent),
  cudaStreamWaitEvent: call({ stream: 'pointer', event: 'pointer', flags: 'int' }, wait),
  cudaEventSynchronize: waitOnHost,
  cudaEventQuery: waitOnHost,
  cudaEventElapsedTime: elapsedTime,
  cudaEventElapsedTime_v2: elapsedTime,
};
