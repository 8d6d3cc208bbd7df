import { coordinates, type BlockMap, type LaneGroup, type Triple } from '../../adapter/engine/views/protocol';

export interface Place {
  readonly block: Triple;
  readonly thread: Triple;
}

export const inBrackets = (triple: readonly number[]): string => `(${triple.join(',')})`;

export const describePlace = ({ block, thread }: Place): string =>
  `block ${inBrackets(block)} thread ${inBrackets(thread)}`;

/** `thread` counts through the block. */
export function placeOf({ blockIdx, blockDim }: BlockMap, thread: number): Place {
  const [x, y, z] = coordinates(thread, blockDim);
  return { block: blockIdx, thread: [x, y, z] };
}

export function groupOf({ warps }: BlockMap, thread: number): LaneGroup | undefined {
  return warps[thread >> 5]?.find(({ lanes }) => (lanes >>> (thread & 31)) & 1);
}

export const describeGroup = ({ state, place }: LaneGroup): string => (place ? `${state} at ${place}` : state);

const INDEX = String.raw`\(?\s*(\d+(?:\s*,\s*\d+){0,2})\s*\)?`;
const FORMS = {
  both: new RegExp(String.raw`^(?:b(?:lock)?\s*)?${INDEX}(?:\s*t(?:hread)?\s*|\s+|(?<=\)))${INDEX}$`, 'i'),
  block: new RegExp(String.raw`^b(?:lock)?\s*${INDEX}$`, 'i'),
  thread: new RegExp(String.raw`^(?:t(?:hread)?\s*)?${INDEX}$`, 'i'),
};

/** As in `block 3 thread 17`, `3 17`, `block 1,2` or `17`. What is left out stays as it is in `present`. */
export function parsePlace(text: string, present: Place): Place | undefined {
  const triple = (written: string | undefined): Triple | undefined => {
    const [x, y = 0, z = 0] = written?.split(',').map(Number) ?? [];
    return written ? [x, y, z] : undefined;
  };
  const both = FORMS.both.exec(text);
  const block = triple(both?.[1] ?? FORMS.block.exec(text)?.[1]);
  const thread = triple(both?.[2] ?? FORMS.thread.exec(text)?.[1]);
  return (block ?? thread) && { block: block ?? present.block, thread: thread ?? present.thread };
}
