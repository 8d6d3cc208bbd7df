import { flowOf } from '../../isa/table';
import type { Body, Instruction, Operand } from '../../ptx/syntax';
import { orderBlocks, type Graph } from './order';

/** One position in the code of a function. */
export interface Slot {
  /** What runs. Only a branch or an instruction that goes on to the next has a guard. */
  readonly instruction: Instruction;
  /** The index in the text of the instruction that it stands for or follows. */
  readonly index: number;
  /** Added by us: a debugger does not stop here. */
  readonly synthetic: boolean;
  /** The slots that a branch goes to. */
  targets: number[];
}

/** A function's instructions in the order that the scheduler prefers, with every fall-through to the next slot. */
export interface Listing {
  readonly slots: readonly Slot[];
  /** The slot of each instruction of the text, unless nothing reaches it. */
  readonly slotOf: readonly (number | undefined)[];
  /** The slots at which a group of lanes can wait. */
  readonly leaders: ReadonlySet<number>;
}

/** An instruction brings at most a guard, a jump after it and the end of a loop. */
export const mostSlots = (body: Body): number => 4 * body.instructions.length + 2;

interface Block {
  readonly slots: Slot[];
  /** Whether the last successor is reached by falling through. */
  falls: boolean;
}

function labelsOf({ operands }: Instruction): number[] {
  const last = operands.at(-1);
  const labels = last?.kind === 'label' ? (last.targets ?? [last]) : [];
  return labels.flatMap((label) => (label.kind === 'label' ? [label.index] : []));
}

function jumpLike({ line, column, source }: Instruction, guard?: Operand): Instruction {
  const operands = [{ kind: 'label', name: '', index: -1 } as const];
  return { opcode: 'bra', guard, operands, source, line, column };
}

/** Cuts the text into basic blocks, with a `ret` at the end for threads that run off it. */
function basicBlocks(body: Body): [Block[], Graph] {
  const source = body.instructions.at(-1)?.source;
  const all = [
    ...body.instructions,
    { opcode: 'ret', guard: undefined, operands: [], source, line: body.endLine, column: 1 },
  ];
  const flows = all.map(flowOf);
  const targeted = new Set(all.flatMap((instruction, i) => (flows[i] === 'branch' ? labelsOf(instruction) : [])));
  const blocks: Block[] = [];
  const blockAt: number[] = [];
  const exits: number[][] = [];
  let current: Block | undefined;
  const add = (slot: Omit<Slot, 'targets'>, targets: number[], ends: boolean, falls: boolean): void => {
    if (!current) blocks.push((current = { slots: [], falls: true }));
    blockAt[slot.index] ??= blocks.length - 1;
    current.slots.push({ ...slot, targets: [] });
    current.falls = falls;
    exits[blocks.length - 1] = targets;
    if (ends) current = undefined;
  };
  if (targeted.has(0)) {
    // What happens on entry must not happen again in a loop that begins there.
    blocks.push({ slots: [{ instruction: jumpLike(all[0]), index: 0, synthetic: true, targets: [] }], falls: false });
    exits.push([0]);
  }
  all.forEach((instruction, index) => {
    if (targeted.has(index)) current = undefined;
    const { guard, opcode } = instruction;
    const flow = flows[index];
    const skips = guard !== undefined && flow !== 'next' && !opcode.startsWith('bra');
    if (skips) {
      const skip = jumpLike(instruction, { kind: 'not', operand: guard });
      add({ instruction: skip, index, synthetic: false }, [index + 1], true, true);
      targeted.add(index + 1);
    }
    const ends = flow === 'branch' || flow === 'end';
    const slot = {
      instruction: skips ? { ...instruction, guard: undefined } : instruction,
      index,
      synthetic: skips || index === all.length - 1,
    };
    add(slot, flow === 'branch' ? labelsOf(instruction) : [], ends, !ends || (!skips && guard !== undefined));
  });
  return [
    blocks,
    blocks.map((block, i) => [...exits[i].map((index) => blockAt[index]), ...(block.falls ? [i + 1] : [])]),
  ];
}

export function listingOf(body: Body, seed: number | undefined): Listing {
  const [blocks, graph] = basicBlocks(body);
  const order = orderBlocks(graph, seed);
  const slots: Slot[] = [];
  const starts: number[] = [];
  order.forEach((id, place) => {
    starts[id] = slots.length;
    const { slots: own, falls } = blocks[id] ?? { slots: [], falls: true };
    for (const slot of own) slots.push(slot);
    const last = slots[slots.length - 1];
    if (own.length > 0) last.targets = falls ? graph[id].slice(0, -1) : graph[id];
    const next = graph[id].at(-1)!;
    if (falls && next !== order[place + 1]) {
      slots.push({ instruction: jumpLike(last.instruction), index: last.index, synthetic: true, targets: [next] });
    }
  });
  const slotOf: (number | undefined)[] = [];
  const leaders = new Set([0]);
  slots.forEach((slot, i) => {
    slot.targets = slot.targets.map((id) => starts[id]);
    if (!slot.synthetic) slotOf[slot.index] = i;
    if (fallsThrough(slot, i)) return;
    for (const leader of [...slot.targets, i + 1]) leaders.add(leader);
  });
  return { slots, slotOf, leaders };
}

/** True also of the jump to the next instruction that debug builds are full of. */
export function fallsThrough({ instruction, targets }: Slot, position: number): boolean {
  const flow = flowOf(instruction);
  if (flow !== 'branch') return flow !== 'end';
  return instruction.opcode.startsWith('bra') && !instruction.guard && targets[0] === position + 1;
}
