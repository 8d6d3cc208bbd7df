import type { Operand } from '../ptx/syntax';
import type { Decoder, Family } from './decoder';

function label(c: Decoder, which: number): void {
  c.has('uni');
  if (c.operand(which).kind !== 'label') c.invalid('it needs a label');
}

export const branches: Family = {
  bra(c) {
    label(c, 0);
    c.machine.branch();
  },

  brx(c) {
    c.required(['idx']);
    label(c, 1);
    c.machine.branch(c.word(0));
  },
};

export const endings: Family = {
  ret(c) {
    c.has('uni');
    c.machine.return();
  },

  exit: (c) => c.machine.exit(),
  trap: (c) => void c.machine.request({ kind: 'trap', name: 'trap' }, []),
  // As on a GPU that has no debugger attached.
  brkpt: (c) => void c.machine.request({ kind: 'trap', name: 'brkpt' }, []),
};

/** The parts of `call (results), target, (parameters), prototype`. */
export function callParts(operands: readonly Operand[]): [readonly Operand[], Operand | undefined, readonly Operand[]] {
  const items = (operand: Operand | undefined): readonly Operand[] =>
    operand?.kind === 'list' ? operand.items.flatMap((item) => (item.kind === 'vector' ? item.items : item)) : [];
  const target = operands[0]?.kind === 'list' ? 1 : 0;
  return [items(operands[0]), operands[target], items(operands[target + 1])];
}

export const calls: Family = {
  call(c) {
    c.has('uni');
    c.operand(Math.max(c.operandCount - 1, 0));
    const [results, target = c.invalid('it needs a function'), parameters] = callParts(c.instruction.operands);
    c.machine.call(target.kind === 'function' ? target.name : c.read(target, 'u64'), results, parameters);
  },
};

export const miscellaneous: Family = {
  activemask: (c) => c.write(0, c.type(['b32']), c.machine.activeMask()),
  // There is no profiler to count the event.
  pmevent(c) {
    c.has('mask');
    c.word(0);
  },
  // The specification allows a sleep of no time.
  nanosleep: (c) => void c.read(0, c.type(['u32'])),
};
