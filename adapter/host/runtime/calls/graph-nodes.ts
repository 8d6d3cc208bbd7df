import { type Arguments, call, type Call, type Parameters } from '../call';
import type { Context } from '../context';
import type { Work } from '../execution/work';
import type { GraphNode } from '../graphs/graph';
import {
  embedding,
  freeing,
  NODE_TYPES,
  readAllocation,
  readHost,
  readKernel,
  readMemset,
  readNode,
  writeNode,
} from '../graphs/node-parameters';
import { findMismatch } from '../graphs/update';
import { withEdgeData } from '../release';
import { invalidValue } from '../status';
import { requirePointer } from '../transport/caller';
import { BOX_COPY, COPY_FROM_SYMBOL, COPY_TO_SYMBOL, LINEAR_COPY, workForm, type WorkForm } from './copies';
import { attributeCalls } from './streams';

const PLACE = { result: 'pointer', graph: 'pointer', dependencies: 'pointer' } as const;

async function addNode(
  { result, graph, dependencies, dependencyCount }: Arguments<typeof PLACE> & { readonly dependencyCount: number },
  build: () => Work | Promise<Work>,
  { graphs, caller }: Context,
): Promise<void> {
  requirePointer(result);
  const [owner, earlier] = [graphs.templates.get(graph), await graphs.nodesAt(dependencies, dependencyCount)];
  caller.setWord(result, graphs.nodes.add(owner.add(await build(), earlier)));
}

function ofKind(node: GraphNode, kind: Work['kind']): GraphNode {
  if (node.work.kind !== kind) throw invalidValue(`the node's type is '${node.work.kind}', not '${kind}'`);
  return node;
}

function change(node: GraphNode, work: Work): void {
  if (work.kind === 'allocate' || work.kind === 'free' || work.kind === 'conditional')
    throw invalidValue('a node of this type cannot be changed');
  const old = ofKind(node, work.kind).work;
  node.work = old.kind === 'kernel' && work.kind === 'kernel' ? { ...work, cooperative: old.cooperative } : work;
}

function adding<P extends Parameters>({ parameters, build }: WorkForm<P>): Call {
  return call({ ...PLACE, dependencyCount: 'size', ...parameters }, (values, context) =>
    addNode(values as never, () => build(values as Arguments<P>, context), context),
  );
}

function setting<P extends Parameters>({ parameters, build }: WorkForm<P>): Call {
  return call({ node: 'pointer', ...parameters }, async (values, context) =>
    change(context.graphs.nodes.get(values.node as number), await build(values as Arguments<P>, context)),
  );
}

function instantiated({ executable, node }: Record<'executable' | 'node', number>, { graphs }: Context): GraphNode {
  return graphs.executables.get(executable).graph.copyOf(graphs.nodes.get(node));
}

function settingInExecutable<P extends Parameters>({ parameters, build }: WorkForm<P>): Call {
  return call({ executable: 'pointer', node: 'pointer', ...parameters }, async (values, context) => {
    const [node, work] = [instantiated(values as never, context), await build(values as Arguments<P>, context)];
    if (node.work.kind === 'graph' && work.kind === 'graph' && findMismatch(node.work.graph, work.graph)) {
      throw invalidValue('the new child graph has another shape than the old one');
    }
    change(node, work);
  });
}

function getting(kind: Work['kind']): Call {
  return call({ node: 'pointer', result: 'pointer' }, async ({ node, result }, context, caller) =>
    caller.set(result, await writeNode(ofKind(context.graphs.nodes.get(node), kind).work, context)),
  );
}

/** The calls that add a node, change it, and change its copy in an executable graph. */
function nodeCalls<P extends Parameters>(
  type: string,
  form: WorkForm<P>,
  variant = '',
  noun = 'Params',
): Record<string, Call> {
  return {
    [`cudaGraphAdd${type}Node${variant}`]: adding(form),
    [`cudaGraph${type}NodeSet${noun}${variant}`]: setting(form),
    [`cudaGraphExec${type}NodeSet${noun}${variant}`]: settingInExecutable(form),
  };
}

/** For a node that one pointer or handle describes. */
function from(build: (subject: number, context: Context) => Work | Promise<Work>): WorkForm<{ subject: 'pointer' }> {
  return workForm({ subject: 'pointer' }, ({ subject }, context) => build(subject, context));
}

function switchable(node: GraphNode): GraphNode {
  if (['kernel', 'memcpy', 'memset'].includes(node.work.kind)) return node;
  throw invalidValue('only kernel, copy and memset nodes can be disabled');
}

export const GRAPH_NODE_CALLS = {
  ...nodeCalls('Kernel', from(readKernel)),
  ...nodeCalls('Memcpy', BOX_COPY),
  ...nodeCalls('Memcpy', LINEAR_COPY, '1D'),
  ...nodeCalls('Memcpy', COPY_TO_SYMBOL, 'ToSymbol'),
  ...nodeCalls('Memcpy', COPY_FROM_SYMBOL, 'FromSymbol'),
  ...nodeCalls('Memset', from(readMemset)),
  ...nodeCalls('Host', from(readHost)),
  ...nodeCalls(
    'EventRecord',
    from((event, { events }) => ({ kind: 'record', event: events.get(event) })),
    '',
    'Event',
  ),
  ...nodeCalls(
    'EventWait',
    from((event, { events }) => ({ kind: 'wait', event: events.get(event) })),
    '',
    'Event',
  ),
  cudaGraphAddEmptyNode: adding(workForm({}, () => ({ kind: 'empty' }))),
  cudaGraphAddChildGraphNode: adding(from(embedding)),
  cudaGraphExecChildGraphNodeSetParams: settingInExecutable(from(embedding)),
  cudaGraphAddMemAllocNode: adding(from(readAllocation)),
  cudaGraphAddMemFreeNode: adding(from(freeing)),

  ...withEdgeData('cudaGraphAddNode', [PLACE, { dependencyCount: 'size', description: 'pointer' }], (values, context) =>
    addNode(values, () => readNode(values.description, context), context),
  ),
  cudaGraphNodeSetParams: setting(from(readNode)),
  cudaGraphExecNodeSetParams: settingInExecutable(from(readNode)),

  cudaGraphKernelNodeGetParams: getting('kernel'),
  cudaGraphMemcpyNodeGetParams: getting('memcpy'),
  cudaGraphMemsetNodeGetParams: getting('memset'),
  cudaGraphHostNodeGetParams: getting('host'),
  cudaGraphChildGraphNodeGetGraph: getting('graph'),
  cudaGraphEventRecordNodeGetEvent: getting('record'),
  cudaGraphEventWaitNodeGetEvent: getting('wait'),
  cudaGraphMemAllocNodeGetParams: getting('allocate'),
  cudaGraphMemFreeNodeGetParams: getting('free'),
  cudaGraphNodeGetType: call({ node: 'pointer', result: 'pointer' }, ({ node, result }, { graphs }, caller) =>
    caller.setInt(result, NODE_TYPES.indexOf(graphs.nodes.get(node).work.kind)),
  ),
  ...attributeCalls('cudaGraphKernelNode', (node, { graphs }) => ofKind(graphs.nodes.get(node), 'kernel')),

  cudaGraphNodeSetEnabled: call({ executable: 'pointer', node: 'pointer', enabled: 'int' }, (values, context) => {
    switchable(instantiated(values, context)).enabled = values.enabled !== 0;
  }),
  cudaGraphNodeGetEnabled: call(
    { executable: 'pointer', node: 'pointer', result: 'pointer' },
    (values, context, caller) =>
      caller.setInt(values.result, Number(switchable(instantiated(values, context)).enabled)),
  ),
};
