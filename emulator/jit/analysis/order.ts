/** The successors of each basic block. Ordering adds blocks to it, and redirects edges to them. */
export type Graph = number[][];

/** Strongly connected components of the blocks inside a set, in topological order, each with its entry first. */
function components(
  graph: Graph,
  roots: readonly number[],
  inside: ReadonlySet<number> | undefined,
  seed: number | undefined,
): number[][] {
  const found: number[][] = [];
  const numbers = new Map<number, number>();
  const open: number[] = [];
  const path: { block: number; low: number; rest: number[] }[] = [];
  const rank = (block: number): number =>
    seed === undefined ? block : Math.imul(Math.imul(block + 1, 0x9e3779b1) ^ Math.imul(seed, 0x27d4eb2f), 0x85ebca6b);
  // Without a seed, blocks that come later in the text are visited first, and so come later in the result.
  const ascending = (blocks: readonly number[]): number[] =>
    blocks.filter((block) => inside?.has(block) ?? true).sort((a, b) => rank(a) - rank(b));
  path.push({ block: -1, low: -1, rest: ascending(roots) });
  for (let top = path[0]; top.block >= 0 || top.rest.length > 0; top = path[path.length - 1]) {
    const next = top.rest.pop();
    if (next === undefined) {
      path.pop();
      const parent = path[path.length - 1];
      parent.low = Math.min(parent.low, top.low);
      if (top.low < numbers.get(top.block)!) continue;
      const component = open.splice(open.lastIndexOf(top.block));
      for (const block of component) numbers.set(block, Infinity);
      found.push(component);
    } else if (numbers.has(next)) top.low = Math.min(top.low, numbers.get(next)!);
    else {
      path.push({ block: next, low: numbers.size, rest: ascending(graph[next]) });
      numbers.set(next, numbers.size);
      open.push(next);
    }
  }
  return found.reverse();
}

/**
 * Orders the blocks that block 0 reaches, so that a join follows all that leads to it and a loop's exits follow the
 * whole loop. Running the earliest lanes first then makes them meet as soon as they can. A loop that can start again
 * from anywhere but its last block gets a new last block, with one successor, where its lanes meet before each round.
 */
export function orderBlocks(graph: Graph, seed: number | undefined): number[] {
  const order: number[] = [];
  const closeLoop = (blocks: readonly number[]): void => {
    const header = blocks[0];
    const sources = blocks.filter((block) => graph[block].includes(header));
    if (sources.length === 1 && sources[0] === order[order.length - 1]) return;
    const latch = graph.push([header]) - 1;
    for (const source of sources) graph[source] = graph[source].map((block) => (block === header ? latch : block));
    order.push(latch);
  };
  const work: (number[] | (() => void))[] = components(graph, [0], undefined, seed).reverse();
  for (let item = work.pop(); item; item = work.pop()) {
    if (typeof item === 'function') {
      item();
      continue;
    }
    const blocks = item;
    order.push(blocks[0]);
    if (blocks.length === 1) continue;
    const body = components(graph, graph[blocks[0]], new Set(blocks.slice(1)), seed);
    work.push(() => closeLoop(blocks));
    for (const component of body.reverse()) work.push(component);
  }
  return order;
}
