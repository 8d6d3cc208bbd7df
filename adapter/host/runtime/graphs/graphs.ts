import type { Context } from '../context';
import { Handles } from '../handles';
import { loadWords } from '../transport/struct';
import { Conditions } from './conditions';
import type { Graph, GraphNode, UserObject } from './graph';
import { GraphMemory } from './memory';

interface Executable {
  /** A clone of the graph that was instantiated. */
  readonly graph: Graph;
  readonly flags: number;
}

/** The graphs of one process, and what lives as long as they do. */
export class Graphs {
  readonly templates = new Handles<Graph>('graph', 0x1_0000_0000, 'cudaErrorInvalidValue');
  readonly nodes = new Handles<GraphNode>('graph node', 0x2_0000_0000, 'cudaErrorInvalidValue');
  readonly executables = new Handles<Executable>('executable graph', 0x3_0000_0000, 'cudaErrorInvalidValue');
  readonly userObjects = new Handles<UserObject>('user object', 0x4_0000_0000, 'cudaErrorInvalidValue');
  readonly memory: GraphMemory;
  readonly conditions: Conditions;

  constructor(private readonly context: Context) {
    this.memory = new GraphMemory(context.memory);
    this.conditions = new Conditions(context);
  }

  async nodesAt(address: number, count: number): Promise<GraphNode[]> {
    return (await loadWords(address, count, this.context.caller)).map((handle) => this.nodes.get(handle));
  }

  destroy(graph: Graph): void {
    for (const member of graph.family()) {
      this.templates.forget(member);
      for (const node of member.nodes) this.nodes.forget(node);
    }
  }

  /** Frees the memory and destroys the user objects that nothing refers to any more. */
  async collect(): Promise<void> {
    const unreferenced = [...this.userObjects.all()].filter(({ references }) => references === 0);
    if (this.memory.isEmpty && unreferenced.length === 0) return;
    const roots = [...this.templates.all(), ...[...this.executables.all()].map(({ graph }) => graph)];
    const graphs = roots.flatMap((root) => [...root.family()]);
    const works = graphs.flatMap(({ nodes }) => [...nodes].map(({ work }) => work));
    this.memory.keepOnly(new Set(works.flatMap((work) => (work.kind === 'allocate' ? [work.address] : []))));
    for (const object of unreferenced) {
      if (graphs.some(({ userObjects }) => userObjects.has(object))) continue;
      this.userObjects.forget(object);
      await this.context.caller.callBack(object.destructor, [object.data, 0n]);
    }
  }

  clear(): void {
    for (const table of [this.templates, this.nodes, this.executables]) table.clear();
  }
}
