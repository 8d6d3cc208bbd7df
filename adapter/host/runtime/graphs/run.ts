import type { Context } from '../context';
import { perform, type WorkOf } from '../execution/work';
import type { Graph } from './graph';

export async function runGraph(graph: Graph, context: Context): Promise<void> {
  for (const [condition, value] of graph.defaults) context.graphs.conditions.set(condition, value);
  for (const { work, enabled } of graph.order()) if (enabled) await perform(work, context);
}

export async function runConditional(
  { form, condition, bodies }: WorkOf<'conditional'>,
  context: Context,
): Promise<void> {
  const value = (): number => context.graphs.conditions.get(condition);
  if (form === 'while') {
    while (value() !== 0) await runGraph(bodies[0], context);
    return;
  }
  const body = bodies.at(form === 'switch' ? value() : Number(value() === 0));
  if (body) await runGraph(body, context);
}
