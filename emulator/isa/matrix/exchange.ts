import type { Decoder } from '../decoder';
import { OPERAND_ROWS, type Exchange } from '../emitter';
import { ALL_LANES } from '../lanes';
import { Word } from '../values/word';

type Exchanger = (data: Exchange) => void;

/** Kernels repeat one opcode hundreds of times, and its tables are large. */
const exchangers = new Map<string, Exchanger>();

/** Waits for the whole warp. What `make` gives may depend only on the opcode and on `variant`. */
export function meetWarp(c: Decoder, operands: readonly Word[], make: () => Exchanger, variant = 0): readonly Word[] {
  const { machine, instruction } = c;
  const key = `${instruction.opcode} ${variant}`;
  if (!exchangers.has(key)) exchangers.set(key, make());
  const request = { kind: 'collective', name: instruction.opcode, exchange: exchangers.get(key)! } as const;
  return machine.request(request, [Word.of(ALL_LANES), ...operands]);
}

/** Gives each lane `count` words, each of which is some operand of some lane. */
export function collect(
  c: Decoder,
  operands: readonly Word[],
  count: number,
  source: (lane: number, result: number) => { lane: number; operand: number },
): readonly Word[] {
  return meetWarp(c, operands, () => {
    const sources = new Uint16Array(32 * count).map((_, i) => {
      const { lane, operand } = source(i & 31, i >> 5);
      return 32 * (1 + operand) + lane;
    });
    return ({ rows, base }) => {
      for (let i = 0; i < sources.length; i++) rows[base + 32 * OPERAND_ROWS + i] = rows[base + sources[i]];
    };
  });
}

export const laneId = (c: Decoder): Word => c.word({ kind: 'special', name: '%laneid' });
