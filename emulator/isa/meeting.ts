import { Word } from './values/word';

/** One value in all 32 lanes, as eight quads. Here a word is just one quad, so an expression can mix any lanes. */
export type Row = readonly Word[];

/** What the lanes that have met at a collective instruction bring to it. */
export interface Meeting {
  /** The mask of those lanes, and the same as a predicate. */
  readonly lanes: Word;
  readonly present: Row;
  /** The mask of members does not count as one. An absent lane holds anything. */
  operand(index: number): Row;
}

/** Gives the results. Only the lanes that have met get them. */
export type Exchange = (meeting: Meeting) => readonly Row[];

export const QUADS = [0, 1, 2, 3, 4, 5, 6, 7];

/** One lane of a row. */
export type Pick = readonly [row: Row, lane: number];

export const lanesIn = (quad: number): number[] => [0, 1, 2, 3].map((lane) => 4 * quad + lane);

/** Makes a quad of any four values. */
export function gather(picks: readonly Pick[]): Word {
  const words = picks.map(([row, lane]) => row[lane >> 2]);
  const lanes = picks.map(([, lane]) => lane & 3);
  const [a, b = a, third] = new Set(words);
  if (!third)
    return Word.shuffle(
      a,
      b,
      lanes.map((lane, i) => lane + (words[i] === a ? 0 : 4)),
    );
  const pair = (i: number): Word =>
    Word.shuffle(words[i], words[i + 1], [lanes[i], lanes[i + 1] + 4, lanes[i], lanes[i + 1] + 4]);
  return Word.shuffle(pair(0), pair(2), [0, 1, 4, 5]);
}

export function broadcast(row: Row, lane: number): Word {
  return gather(lanesIn(0).map(() => [row, lane]));
}
