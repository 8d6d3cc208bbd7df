import { call, type Call } from '../call';
import type { Caller } from '../caller';
import type { Context } from '../context';
import { CudaError } from '../status';

const DISABLE_TIMING = 2;
const NANOSECONDS_PER_MILLISECOND = 1e6;
/** Recording takes a microsecond, so that two events are never at the same time. */
const RECORD_TIME = 1000;
const LEAST_PRIORITY = 0;
const GREATEST_PRIORITY = -5;

type Creation = { readonly result: number; readonly flags?: number; readonly priority?: number };

function createStream({ result, flags = 0, priority = 0 }: Creation, { streams }: Context, caller: Caller): void {
  caller.setWord(
    result,
    streams.add({ flags, priority: Math.min(LEAST_PRIORITY, Math.max(GREATEST_PRIORITY, priority)) }),
  );
}

function createEvent({ result, flags = 0 }: Creation, { events }: Context, caller: Caller): void {
  caller.setWord(result, events.add({ timed: !(flags & DISABLE_TIMING) }));
}

function timeOf(handle: number, { events }: Context): number {
  const { timed, recordedAt } = events.get(handle);
  if (timed && recordedAt !== undefined) return recordedAt;
  const cause = timed ? 'has not been recorded' : 'was created with cudaEventDisableTiming';
  throw new CudaError('cudaErrorInvalidResourceHandle', `one of the events ${cause}`);
}

function streamField(field: 'flags' | 'priority'): Call {
  return call({ stream: 'pointer', result: 'pointer' }, ({ stream, result }, context, caller) =>
    caller.setInt(result, context.stream(stream)[field]),
  );
}

// Work is done before its call returns, so a query always succeeds, and tells the host as much as a wait does.
const waitForStream = call({ stream: 'pointer' }, ({ stream }, context) => {
  context.stream(stream);
  return context.memory.synchronize();
});

const waitForEvent = call({ event: 'pointer' }, ({ event }, { events, memory }) => {
  events.get(event);
  return memory.synchronize();
});

const record = call({ event: 'pointer', stream: 'pointer' }, ({ event, stream }, context) => {
  context.stream(stream);
  context.events.get(event).recordedAt = context.device.clock + (context.transferTime += RECORD_TIME);
});

const elapsedTime = call(
  { result: 'pointer', start: 'pointer', end: 'pointer' },
  ({ result, start, end }, context, caller) =>
    caller.set(result, Float32Array.of((timeOf(end, context) - timeOf(start, context)) / NANOSECONDS_PER_MILLISECOND)),
);

export const STREAM_CALLS = {
  cudaDeviceSynchronize: call({}, (_, { memory }) => memory.synchronize()),
  cudaThreadSynchronize: call({}, (_, { memory }) => memory.synchronize()),

  cudaStreamCreate: call({ result: 'pointer' }, createStream),
  cudaStreamCreateWithFlags: call({ result: 'pointer', flags: 'int' }, createStream),
  cudaStreamCreateWithPriority: call({ result: 'pointer', flags: 'int', priority: 'int' }, createStream),
  cudaStreamDestroy: call({ stream: 'pointer' }, ({ stream }, { streams }) => streams.delete(stream)),
  cudaStreamSynchronize: waitForStream,
  cudaStreamQuery: waitForStream,
  cudaStreamGetFlags: streamField('flags'),
  cudaStreamGetPriority: streamField('priority'),
  cudaStreamWaitEvent: call({ stream: 'pointer', event: 'pointer' }, ({ stream, event }, context) => {
    context.stream(stream);
    context.events.get(event);
  }),
  // A capture cannot begin, because cudaStreamBeginCapture is refused.
  cudaStreamIsCapturing: call({ stream: 'pointer', result: 'pointer' }, ({ stream, result }, context, caller) => {
    context.stream(stream);
    caller.setInt(result, 0);
  }),
  cudaDeviceGetStreamPriorityRange: call(
    { least: 'pointer', greatest: 'pointer' },
    ({ least, greatest }, _, caller) => {
      if (least) caller.setInt(least, LEAST_PRIORITY);
      if (greatest) caller.setInt(greatest, GREATEST_PRIORITY);
    },
  ),

  cudaEventCreate: call({ result: 'pointer' }, createEvent),
  cudaEventCreateWithFlags: call({ result: 'pointer', flags: 'int' }, createEvent),
  cudaEventDestroy: call({ event: 'pointer' }, ({ event }, { events }) => events.delete(event)),
  cudaEventRecord: record,
  cudaEventRecordWithFlags: record,
  cudaEventSynchronize: waitForEvent,
  cudaEventQuery: waitForEvent,
  cudaEventElapsedTime: elapsedTime,
  cudaEventElapsedTime_v2: elapsedTime,
};
