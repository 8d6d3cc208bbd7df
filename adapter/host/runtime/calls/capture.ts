import { call, type Call, hostCall } from '../call';
import type { Context } from '../context';
import { CAPTURE_MODE } from '../graphs/capture';
import { Graph } from '../graphs/graph';
import { byRelease, withEdgeData } from '../release';
import { CudaError, invalidValue } from '../status';
import type { Caller } from '../transport/caller';
import { load, UINT, wordBytes } from '../transport/struct';

/** `cudaStreamCaptureStatus` */
const STATUS = { none: 0, active: 1, spoiled: 2 };
const REPLACE_DEPENDENCIES = 1;

type Question = Record<'stream' | 'status', number> &
  Partial<Record<'id' | 'graph' | 'nodes' | 'edgeData' | 'count', number>>;

function checkMode(mode: number): number {
  if (!Object.values(CAPTURE_MODE).includes(mode)) throw invalidValue(`${mode} is not a cudaStreamCaptureMode`);
  return mode;
}

async function describe(question: Question, context: Context, caller: Caller): Promise<void> {
  const stream = context.stream(question.stream);
  const { capture } = stream;
  caller.setInt(question.status, STATUS[capture?.state ?? 'none']);
  if (capture?.state !== 'active') return;
  const nodes = wordBytes(capture.frontier(stream).map((node) => context.graphs.nodes.add(node)));
  if (question.id) caller.setWord(question.id, capture.id);
  if (question.graph) caller.setWord(question.graph, context.graphs.templates.add(capture.graph));
  if (question.nodes) caller.setWord(question.nodes, await caller.keep(nodes));
  // An edge's data is as large as a handle, and zero for a plain edge.
  if (question.edgeData) caller.setWord(question.edgeData, await caller.keep(Buffer.alloc(nodes.length)));
  if (question.count) caller.setWord(question.count, capture.frontier(stream).length);
}

/** Adds the name that `--default-stream per-thread` gives a call, where the stream 0 is one that can be captured. */
function withPerThread(name: string, plain: Call): Record<string, Call> {
  const handle: Call['handle'] = (values, context, caller) => {
    context.streams.perThreadDefault = true;
    return plain.handle(values, context, caller);
  };
  return { [name]: plain, [`${name}_ptsz`]: { ...plain, handle } };
}

const INFO = { stream: 'pointer', status: 'pointer', id: 'pointer', graph: 'pointer', nodes: 'pointer' } as const;
const infoWithEdges = call({ ...INFO, edgeData: 'pointer', count: 'pointer' }, describe);

export const CAPTURE_CALLS = {
  ...withPerThread(
    'cudaStreamBeginCapture',
    call({ stream: 'pointer', mode: 'int' }, ({ stream, mode }, { streams, graphs }) => {
      const graph = new Graph();
      streams.beginCapture(stream, checkMode(mode), graph, []);
      graphs.templates.add(graph);
    }),
  ),
  ...withPerThread(
    'cudaStreamBeginCaptureToGraph',
    call(
      { stream: 'pointer', graph: 'pointer', nodes: 'pointer', edgeData: 'pointer', count: 'size', mode: 'int' },
      async ({ stream, graph, nodes, count, mode }, { streams, graphs }) =>
        streams.beginCapture(stream, checkMode(mode), graphs.templates.get(graph), await graphs.nodesAt(nodes, count)),
    ),
  ),

  cudaStreamEndCapture: call(
    { stream: 'pointer', result: 'pointer' },
    ({ stream, result }, { streams, graphs }, caller) => {
      if (result) caller.setWord(result, 0);
      const graph = streams.endCapture(stream);
      if (result) caller.setWord(result, graphs.templates.add(graph));
    },
  ),

  cudaStreamIsCapturing: call({ stream: 'pointer', status: 'pointer' }, describe),
  cudaStreamGetCaptureInfo: byRelease(
    call({ stream: 'pointer', status: 'pointer', id: 'pointer' }, describe),
    infoWithEdges,
  ),
  cudaStreamGetCaptureInfo_v2: call({ ...INFO, count: 'pointer' }, describe),
  cudaStreamGetCaptureInfo_v3: infoWithEdges,

  ...withEdgeData(
    'cudaStreamUpdateCaptureDependencies',
    [
      { stream: 'pointer', list: 'pointer' },
      { count: 'size', flags: 'int' },
    ],
    async ({ stream: handle, list, count, flags }, context) => {
      const stream = context.stream(handle);
      if (!stream.capture) throw new CudaError('cudaErrorIllegalState', 'the stream is not being captured');
      stream.capture[flags & REPLACE_DEPENDENCIES ? 'replace' : 'follow'](
        stream,
        await context.graphs.nodesAt(list, count),
      );
    },
  ),

  cudaThreadExchangeStreamCaptureMode: hostCall({ mode: 'pointer' }, async ({ mode }, { streams }, caller) => {
    const next = checkMode(await load(UINT, mode, caller));
    caller.setInt(mode, streams.threadModes.get(caller.thread) ?? CAPTURE_MODE.global);
    streams.threadModes.set(caller.thread, next);
  }),
};
