import type { Decoder } from '../decoder';
import type { Collective } from '../emitter';
import { ALL_LANES } from '../lanes';
import { gather, lanesIn, QUADS, type Exchange } from '../meeting';
import { Word } from '../values/word';

/** Waits for the whole warp. */
export function meetWarp(
  c: Decoder,
  operands: readonly Word[],
  details: Omit<Collective, 'kind' | 'name'>,
): readonly Word[] {
  const request = { kind: 'collective', name: c.instruction.opcode, ...details } as const;
  return c.machine.request(request, [Word.of(ALL_LANES), ...operands]);
}

/** Gives each lane `count` words, each of which is some operand of some lane. */
export function collect(
  count: number,
  source: (lane: number, result: number) => { lane: number; operand: number },
): Exchange {
  return (meeting) =>
    Array.from({ length: count }, (_, result) =>
      QUADS.map((quad) => {
        const sources = lanesIn(quad).map((lane) => source(lane, result));
        return gather(sources.map(({ lane, operand }) => [meeting.operand(operand), lane]));
      }),
    );
}

export const laneId = (c: Decoder): Word => c.word({ kind: 'special', name: '%laneid' });
