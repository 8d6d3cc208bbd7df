import { CALL_FILTERS, FINDING_KINDS } from '../../engine/index';
import type { Command } from '../command';
import type { Context } from '../context';
import type { Arguments } from '../input/arguments';

const KINDS = [
  ...Object.entries(FINDING_KINDS).flatMap(([kind, { stops }]) => (stops === undefined ? [] : kind)),
  ...Object.keys(CALL_FILTERS),
];

export const CATCH: Command = {
  name: 'catch',
  usage: '[KIND [off]]',
  help:
    'Stop at a kind of finding, or with `off` only print it. `catch special-value` stops where a NaN or an infinity ' +
    'is made, `catch launch` in the host code of each launch, and `catch failed-call` after each CUDA call that fails. Alone, it lists the kinds.',
  run(args: Arguments, context: Context): void {
    const caught = new Set(context.engine.stoppingFindings());
    if (args.done) return context.printAll(KINDS.map((kind) => `${kind}: ${caught.has(kind) ? 'on' : 'off'}`));
    const [kind] = args.expect(new RegExp(`^(${KINDS.join('|')})\\b`), `one of ${KINDS.join(', ')}`);
    if (args.keyword('off')) caught.delete(kind);
    else caught.add(kind);
    args.end();
    context.engine.stopAtFindings([...caught]);
  },
};
