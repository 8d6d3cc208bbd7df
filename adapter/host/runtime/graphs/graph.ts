import type { Work } from '../execution/work';
import { invalidValue } from '../status';

export interface GraphNode {
  readonly graph: Graph;
  work: Work;
  readonly dependencies: Set<GraphNode>;
  readonly dependents: Set<GraphNode>;
  enabled: boolean;
  /** The hints that `cudaGraphKernelNodeSetAttribute` has been given. */
  attributes: Map<number, Buffer>;
}

/** Something of the program's, which is destroyed once neither the program nor a graph refers to it. */
export interface UserObject {
  readonly destructor: number;
  readonly data: bigint;
  references: number;
}

function childrenOf(work: Work): readonly Graph[] {
  return work.kind === 'graph' ? [work.graph] : work.kind === 'conditional' ? work.bodies : [];
}

export function cloneWork(work: Work): Work {
  if (work.kind === 'graph') return { ...work, graph: work.graph.clone() };
  return work.kind === 'conditional' ? { ...work, bodies: work.bodies.map((body) => body.clone()) } : work;
}

export class Graph {
  /** In the order of their creation. */
  readonly nodes = new Set<GraphNode>();
  /** With the number of references that the graph holds. */
  userObjects = new Map<UserObject, number>();
  /** The conditions that start each launch with a default value, by handle. */
  defaults = new Map<number, number>();
  /** In a clone: its nodes, by those of the original. */
  private readonly copies = new Map<GraphNode, GraphNode>();

  add(work: Work, dependencies: readonly GraphNode[]): GraphNode {
    this.checkMembers(dependencies);
    if (new Set(dependencies).size < dependencies.length) throw invalidValue('a dependency is listed twice');
    const node: GraphNode = {
      graph: this,
      work,
      dependencies: new Set(),
      dependents: new Set(),
      enabled: true,
      attributes: new Map(),
    };
    this.nodes.add(node);
    for (const earlier of dependencies) this.connect(earlier, node);
    return node;
  }

  remove(node: GraphNode): void {
    for (const earlier of node.dependencies) this.disconnect(earlier, node);
    for (const later of node.dependents) this.disconnect(node, later);
    this.nodes.delete(node);
  }

  connect(from: GraphNode, to: GraphNode): void {
    this.checkMembers([from, to]);
    if (from === to || to.dependencies.has(from))
      throw invalidValue('the edge exists already, or joins a node to itself');
    to.dependencies.add(from);
    from.dependents.add(to);
  }

  disconnect(from: GraphNode, to: GraphNode): void {
    this.checkMembers([from, to]);
    if (!to.dependencies.delete(from)) throw invalidValue('the graph has no such edge');
    from.dependents.delete(to);
  }

  clone(): Graph {
    const clone = new Graph();
    const { copies } = clone;
    clone.userObjects = new Map(this.userObjects);
    clone.defaults = new Map(this.defaults);
    for (const node of this.nodes) {
      copies.set(node, Object.assign(clone.add(cloneWork(node.work), []), { attributes: new Map(node.attributes) }));
    }
    for (const [node, copy] of copies)
      for (const earlier of node.dependencies) clone.connect(copies.get(earlier)!, copy);
    return clone;
  }

  copyOf(original: GraphNode): GraphNode {
    const copy =
      this.copies.get(original) ?? [...this.family()].find(({ copies }) => copies.has(original))?.copies.get(original);
    if (copy?.graph.nodes.has(copy)) return copy;
    throw invalidValue('the node was not in the graph that this one was made from');
  }

  /** This graph and all that are nested in it. */
  *family(): Generator<Graph> {
    yield this;
    for (const { work } of this.nodes) for (const child of childrenOf(work)) yield* child.family();
  }

  /** The order of creation, except that a node waits for its dependencies. */
  order(): GraphNode[] {
    const order: GraphNode[] = [];
    const waits = new Map([...this.nodes].map((node) => [node, node.dependencies.size + 1]));
    const release = (node: GraphNode): void => {
      const left = waits.get(node)! - 1;
      waits.set(node, left);
      if (left === 0) order.push(node);
    };
    let done = 0;
    for (const node of this.nodes) {
      release(node);
      while (done < order.length) order[done++].dependents.forEach(release);
    }
    if (order.length < this.nodes.size) throw invalidValue("the graph's dependencies form a cycle");
    return order;
  }

  private checkMembers(nodes: readonly GraphNode[]): void {
    if (nodes.some((node) => !this.nodes.has(node))) throw invalidValue('a node belongs to another graph');
  }
}
