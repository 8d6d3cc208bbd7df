import type { Work } from '../execution/work';
import { cloneWork, type Graph, type GraphNode } from './graph';

/** `cudaGraphExecUpdateResult` */
const RESULT = { topology: 2, nodeType: 3, parameters: 5 };

interface Mismatch {
  readonly result: number;
  readonly node?: GraphNode;
}

function childPairs(old: Work, fresh: Work): [Graph, Graph][] {
  if (old.kind === 'graph' && fresh.kind === 'graph') return [[old.graph, fresh.graph]];
  if (old.kind !== 'conditional' || fresh.kind !== 'conditional') return [];
  return old.bodies.map((body, index) => [body, fresh.bodies[index]]);
}

/** By each node of the second graph, the one that was created at the same turn in the first. */
function partners(old: Graph, fresh: Graph): Map<GraphNode, GraphNode> {
  const nodes = [...old.nodes];
  return new Map([...fresh.nodes].map((node, index) => [node, nodes[index]]));
}

/** Why a graph cannot stand in for an instantiated one, if it cannot. */
export function findMismatch(old: Graph, fresh: Graph): Mismatch | undefined {
  if (old.nodes.size !== fresh.nodes.size) return { result: RESULT.topology };
  const pairs = partners(old, fresh);
  for (const [node, { dependencies, work }] of pairs) {
    const sameEdges = [...node.dependencies].every((earlier) => dependencies.has(pairs.get(earlier)!));
    if (!sameEdges || dependencies.size !== node.dependencies.size) return { result: RESULT.topology, node };
    if (work.kind !== node.work.kind) return { result: RESULT.nodeType, node };
    if (
      work.kind === 'conditional' &&
      node.work.kind === 'conditional' &&
      work.bodies.length !== node.work.bodies.length
    ) {
      return { result: RESULT.parameters, node };
    }
    for (const children of childPairs(work, node.work)) {
      const mismatch = findMismatch(...children);
      if (mismatch) return mismatch;
    }
  }
  return undefined;
}

/** Gives each node the parameters of its partner. The nodes stay, because the program can still name them. */
export function update(old: Graph, fresh: Graph): void {
  old.userObjects = new Map(fresh.userObjects);
  old.defaults = new Map(fresh.defaults);
  for (const [{ work }, node] of partners(old, fresh)) {
    if (work.kind === 'graph' && node.work.kind === 'graph') update(node.work.graph, work.graph);
    else node.work = cloneWork(work);
  }
}
