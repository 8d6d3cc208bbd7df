import { call } from '../call';
import type { Context } from '../context';
import { submit } from '../execution/work';
import type { Graph } from '../graphs/graph';
import { findMismatch, update } from '../graphs/update';
import { CudaError, unsupported } from '../status';
import { requirePointer } from '../transport/caller';
import { arrayOf, load, UINT, WORD, wordBytes } from '../transport/struct';
import { checkAttribute, LAUNCH_ATTRIBUTE } from './launches';

/** `cudaGraphInstantiateFlags` */
const FLAGS = { autoFree: 1, upload: 2, deviceLaunch: 4 };

/** Checks a graph, and gives a copy whose kernels have the attributes of their nodes. */
function prepare(template: Graph): Graph {
  const graph = template.clone();
  for (const node of [...graph.family()].flatMap((member) => member.order())) {
    for (const [id, bytes] of node.attributes) {
      const value = arrayOf(UINT, 3).decode(bytes, 0);
      checkAttribute(id, value);
      if (id === LAUNCH_ATTRIBUTE.cooperative && node.work.kind === 'kernel')
        node.work = { ...node.work, cooperative: value[0] !== 0 };
    }
  }
  return graph;
}

function instantiate(
  { result, graph, flags }: Record<'result' | 'graph' | 'flags', number>,
  { graphs, caller }: Context,
): void {
  if (flags & FLAGS.deviceLaunch) throw unsupported('instantiated a graph with cudaGraphInstantiateFlagDeviceLaunch');
  caller.setWord(
    requirePointer(result),
    graphs.executables.add({ graph: prepare(graphs.templates.get(graph)), flags }),
  );
}

const instantiateWithFlags = call({ result: 'pointer', graph: 'pointer', flags: 'int' }, instantiate);

export const GRAPH_EXECUTABLE_CALLS = {
  cudaGraphInstantiate: instantiateWithFlags,
  cudaGraphInstantiateWithFlags: instantiateWithFlags,
  cudaGraphInstantiateWithParams: call(
    { result: 'pointer', graph: 'pointer', options: 'pointer' },
    async ({ result, graph, options }, context, caller) => {
      // The flags and a stream go in. The node at fault and a result come out, and the result 1 is a failure.
      const answer = (outcome: number): void => caller.set(options + 2 * WORD.size, wordBytes([0, outcome]));
      const flags = await load(WORD, options, caller);
      answer(1);
      instantiate({ result, graph, flags }, context);
      answer(0);
    },
  ),

  cudaGraphExecGetFlags: call(
    { executable: 'pointer', result: 'pointer' },
    ({ executable, result }, { graphs }, caller) =>
      caller.setWord(result, graphs.executables.get(executable).flags & ~FLAGS.upload),
  ),

  cudaGraphUpload: call({ executable: 'pointer', stream: 'pointer' }, ({ executable, stream }, context) => {
    context.graphs.executables.get(executable);
    context.stream(stream);
  }),

  cudaGraphLaunch: call({ executable: 'pointer', stream: 'pointer' }, ({ executable, stream }, context) => {
    const { graph, flags } = context.graphs.executables.get(executable);
    if (flags & FLAGS.autoFree)
      for (const { work } of graph.nodes) if (work.kind === 'allocate') context.graphs.memory.unclaim(work.address);
    return submit(stream, { kind: 'graph', graph: context.stream(stream).capture ? graph.clone() : graph }, context);
  }),

  cudaGraphExecUpdate: call(
    { executable: 'pointer', graph: 'pointer', info: 'pointer' },
    ({ executable, graph, info }, { graphs }, caller) => {
      const [old, fresh] = [graphs.executables.get(executable).graph, graphs.templates.get(graph)];
      const mismatch = findMismatch(old, fresh);
      if (info)
        caller.set(info, wordBytes([mismatch?.result ?? 0, mismatch?.node ? graphs.nodes.add(mismatch.node) : 0, 0]));
      // The manual's own advice is to try an update, and to instantiate afresh if it fails.
      if (mismatch)
        throw new CudaError('cudaErrorGraphExecUpdateFailure', 'the graph has another shape', { severity: 'none' });
      update(old, prepare(fresh));
      return graphs.collect();
    },
  ),

  cudaGraphExecDestroy: call({ executable: 'pointer' }, ({ executable }, { graphs }) => {
    graphs.executables.delete(executable);
    return graphs.collect();
  }),
};
