import { call, type Call } from '../call';
import type { Context } from '../context';
import { submit } from '../execution/work';
import { invalidValue } from '../status';
import type { Caller } from '../transport/caller';

const LEAST_PRIORITY = 0;
const GREATEST_PRIORITY = -5;
/** `cudaLaunchAttributeValue`, and the `cudaLaunchAttributeID` of a priority. */
const ATTRIBUTE_BYTES = 64;
const PRIORITY = 8;

type Creation = { readonly result: number; readonly flags?: number; readonly priority?: number };

function createStream({ result, flags = 0, priority = 0 }: Creation, { streams }: Context, caller: Caller): void {
  if (flags >>> 1) throw invalidValue(`${flags} is not a flag for a stream`);
  caller.setWord(result, streams.create(flags, Math.min(LEAST_PRIORITY, Math.max(GREATEST_PRIORITY, priority))));
}

function streamField(field: 'flags' | 'priority'): Call {
  return call({ stream: 'pointer', result: 'pointer' }, ({ stream, result }, context, caller) =>
    caller.setInt(result, context.stream(stream)[field]),
  );
}

/** Gets, sets and copies the attributes of a stream or a kernel node, which are kept as they were given. */
export function attributeCalls(
  prefix: string,
  find: (handle: number, context: Context) => { attributes: Map<number, Buffer>; readonly priority?: number },
): Record<string, Call> {
  const parameters = { handle: 'pointer', attribute: 'int', value: 'pointer' } as const;
  return {
    [`${prefix}SetAttribute`]: call(parameters, async ({ handle, attribute, value }, context, caller) => {
      find(handle, context).attributes.set(attribute, await caller.read(value, ATTRIBUTE_BYTES));
    }),
    [`${prefix}GetAttribute`]: call(parameters, ({ handle, attribute, value }, context, caller) => {
      const { attributes, priority = 0 } = find(handle, context);
      const unset = Buffer.alloc(ATTRIBUTE_BYTES);
      if (attribute === PRIORITY) unset.writeInt32LE(priority);
      caller.set(value, attributes.get(attribute) ?? unset);
    }),
    [`${prefix}CopyAttributes`]: call({ to: 'pointer', from: 'pointer' }, ({ to, from }, context) => {
      find(to, context).attributes = new Map(find(from, context).attributes);
    }),
  };
}

// Work is done before its call returns, so a query always succeeds, and tells the host as much as a wait does.
const waitForStream = call({ stream: 'pointer' }, ({ stream }, { streams, memory }) => {
  streams.waitFor(stream);
  return memory.synchronize();
});

const waitForDevice = call({}, (_, { streams, memory }) => {
  streams.waitForAll();
  return memory.synchronize();
});

const CALLBACK = { stream: 'pointer', callback: 'pointer', data: 'u64' } as const;

export function requireCallback(callback: number): number {
  if (callback === 0) throw invalidValue('the host function is null');
  return callback;
}

export const STREAM_CALLS = {
  cudaDeviceSynchronize: waitForDevice,
  cudaThreadSynchronize: waitForDevice,

  cudaStreamCreate: call({ result: 'pointer' }, createStream),
  cudaStreamCreateWithFlags: call({ result: 'pointer', flags: 'int' }, createStream),
  cudaStreamCreateWithPriority: call({ result: 'pointer', flags: 'int', priority: 'int' }, createStream),
  cudaStreamDestroy: call({ stream: 'pointer' }, ({ stream }, { streams }) => streams.destroy(stream)),
  cudaStreamSynchronize: waitForStream,
  cudaStreamQuery: waitForStream,
  cudaStreamGetFlags: streamField('flags'),
  cudaStreamGetPriority: streamField('priority'),
  cudaStreamGetId: call({ stream: 'pointer', result: 'pointer' }, ({ stream, result }, context, caller) =>
    caller.setWord(result, context.stream(stream).id),
  ),
  cudaStreamGetDevice: call({ stream: 'pointer', result: 'pointer' }, ({ stream, result }, context, caller) => {
    context.stream(stream);
    caller.setInt(result, 0);
  }),
  ...attributeCalls('cudaStream', (handle, context) => context.stream(handle)),
  cudaDeviceGetStreamPriorityRange: call(
    { least: 'pointer', greatest: 'pointer' },
    ({ least, greatest }, _, caller) => {
      if (least) caller.setInt(least, LEAST_PRIORITY);
      if (greatest) caller.setInt(greatest, GREATEST_PRIORITY);
    },
  ),

  cudaLaunchHostFunc: call(CALLBACK, ({ stream, callback, data }, context) =>
    submit(stream, { kind: 'host', callback: requireCallback(callback), data }, context),
  ),
  cudaStreamAddCallback: call(CALLBACK, ({ stream, callback, data }, context) => {
    context.streams.waitFor(stream);
    return submit(stream, { kind: 'host', callback: requireCallback(callback), data, stream }, context);
  }),
};
