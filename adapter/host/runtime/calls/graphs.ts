import { call, type Call } from '../call';
import type { Context } from '../context';
import { Graph, type GraphNode } from '../graphs/graph';
import { withEdgeData } from '../release';
import { invalidValue } from '../status';
import { requirePointer } from '../transport/caller';
import { load, WORD, wordBytes } from '../transport/struct';
import { requireCallback } from './streams';

const ASSIGN_DEFAULT = 1;
const MOVE_REFERENCES = 1;

/** Fills the arrays that are not null as far as `count` says that they reach, and sets it to the number of entries. */
async function list(
  columns: readonly (readonly [address: number, nodes: readonly GraphNode[]])[],
  { count, edgeData }: { readonly count: number; readonly edgeData?: number },
  { graphs, caller }: Context,
): Promise<void> {
  const wanted = columns.filter(([address]) => address !== 0);
  const { length } = columns[0][1];
  if (wanted.length === 0) return caller.setWord(count, length);
  const room = await load(WORD, count, caller);
  for (const [address, nodes] of wanted) {
    caller.set(
      address,
      wordBytes(Array.from({ length: room }, (_, index) => (index < length ? graphs.nodes.add(nodes[index]) : 0))),
    );
  }
  if (edgeData) caller.set(edgeData, Buffer.alloc(room * WORD.size));
  caller.setWord(count, Math.min(room, length));
}

function listingNodes(keep: (node: GraphNode) => boolean): Call {
  return call({ graph: 'pointer', result: 'pointer', count: 'pointer' }, (values, context) =>
    list([[values.result, [...context.graphs.templates.get(values.graph).nodes].filter(keep)]], values, context),
  );
}

function listingNeighbours(name: string, side: 'dependencies' | 'dependents'): Record<string, Call> {
  return withEdgeData(name, [{ node: 'pointer', result: 'pointer' }, { count: 'pointer' }], (values, context) =>
    list([[values.result, [...context.graphs.nodes.get(values.node)[side]]]], values, context),
  );
}

const EDGES = { graph: 'pointer', from: 'pointer', to: 'pointer' } as const;

function changingEdges(name: string, change: 'connect' | 'disconnect'): Record<string, Call> {
  return withEdgeData(name, [EDGES, { count: 'size' }], async ({ graph, from, to, count }, { graphs }) => {
    const owner = graphs.templates.get(graph);
    const [earlier, later] = [await graphs.nodesAt(from, count), await graphs.nodesAt(to, count)];
    earlier.forEach((node, index) => owner[change](node, later[index]));
  });
}

function less(references: number, count: number): number {
  if (count < 1 || count > references) throw invalidValue(`${count} references cannot be taken from ${references}`);
  return references - count;
}

const HOLD = { graph: 'pointer', object: 'pointer', count: 'int' } as const;

export const GRAPH_CALLS = {
  cudaGraphCreate: call({ result: 'pointer' }, ({ result }, { graphs }, caller) =>
    caller.setWord(requirePointer(result), graphs.templates.add(new Graph())),
  ),
  cudaGraphClone: call({ result: 'pointer', graph: 'pointer' }, ({ result, graph }, { graphs }, caller) =>
    caller.setWord(result, graphs.templates.add(graphs.templates.get(graph).clone())),
  ),
  cudaGraphNodeFindInClone: call(
    { result: 'pointer', node: 'pointer', clone: 'pointer' },
    ({ result, node, clone }, { graphs }, caller) =>
      caller.setWord(result, graphs.nodes.add(graphs.templates.get(clone).copyOf(graphs.nodes.get(node)))),
  ),
  cudaGraphDestroy: call({ graph: 'pointer' }, ({ graph }, { graphs }) => {
    graphs.destroy(graphs.templates.get(graph));
    return graphs.collect();
  }),
  cudaGraphDestroyNode: call({ node: 'pointer' }, ({ node: handle }, { graphs }) => {
    const node = graphs.nodes.get(handle);
    node.graph.remove(node);
    graphs.nodes.delete(handle);
  }),

  cudaGraphGetNodes: listingNodes(() => true),
  cudaGraphGetRootNodes: listingNodes(({ dependencies }) => dependencies.size === 0),
  ...listingNeighbours('cudaGraphNodeGetDependencies', 'dependencies'),
  ...listingNeighbours('cudaGraphNodeGetDependentNodes', 'dependents'),
  ...changingEdges('cudaGraphAddDependencies', 'connect'),
  ...changingEdges('cudaGraphRemoveDependencies', 'disconnect'),
  ...withEdgeData('cudaGraphGetEdges', [EDGES, { count: 'pointer' }], (values, context) => {
    const nodes = [...context.graphs.templates.get(values.graph).nodes];
    const from = nodes.flatMap(({ dependencies }) => [...dependencies]);
    const to = nodes.flatMap((node) => [...node.dependencies].map(() => node));
    return list(
      [
        [values.from, from],
        [values.to, to],
      ],
      values,
      context,
    );
  }),

  cudaGraphConditionalHandleCreate: call(
    { result: 'pointer', graph: 'pointer', value: 'int', flags: 'int' },
    ({ result, graph, value, flags }, { graphs }, caller) => {
      const { defaults } = graphs.templates.get(graph);
      const condition = graphs.conditions.create();
      if (flags & ASSIGN_DEFAULT) defaults.set(condition, value);
      caller.setWord(result, condition);
    },
  ),

  cudaUserObjectCreate: call(
    { result: 'pointer', data: 'u64', destructor: 'pointer', references: 'int' },
    ({ result, data, destructor, references }, { graphs }, caller) => {
      if (references < 1) throw invalidValue('a user object starts with at least one reference');
      caller.setWord(result, graphs.userObjects.add({ data, destructor: requireCallback(destructor), references }));
    },
  ),
  cudaUserObjectRetain: call({ object: 'pointer', count: 'int' }, ({ object, count }, { graphs }) => {
    graphs.userObjects.get(object).references += count;
  }),
  cudaUserObjectRelease: call({ object: 'pointer', count: 'int' }, ({ object, count }, { graphs }) => {
    const held = graphs.userObjects.get(object);
    held.references = less(held.references, count);
    return graphs.collect();
  }),
  cudaGraphRetainUserObject: call({ ...HOLD, flags: 'int' }, ({ graph, object, count, flags }, { graphs }) => {
    const [{ userObjects }, held] = [graphs.templates.get(graph), graphs.userObjects.get(object)];
    if (flags & MOVE_REFERENCES) held.references = less(held.references, count);
    userObjects.set(held, (userObjects.get(held) ?? 0) + count);
  }),
  cudaGraphReleaseUserObject: call(HOLD, ({ graph, object, count }, { graphs }) => {
    const [{ userObjects }, held] = [graphs.templates.get(graph), graphs.userObjects.get(object)];
    const left = less(userObjects.get(held) ?? 0, count);
    if (left > 0) userObjects.set(held, left);
    else userObjects.delete(held);
    return graphs.collect();
  }),
};
