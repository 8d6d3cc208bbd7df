import type { FocusRequest } from '../../engine/index';
import type { Arguments } from './arguments';

type Dim3 = NonNullable<FocusRequest['block']>;

export interface Coordinates {
  block?: Dim3;
  thread?: Dim3;
  warp?: number;
  lane?: number;
}

const TRIPLE = /^(\(\s*)?(\d{1,10})(?:\s*,\s*(\d{1,10}))?(?:\s*,\s*(\d{1,10}))?/;

/** Axes that are left out keep the value that they have in `present`. */
function takeIndex(args: Arguments, present: Dim3): Dim3 {
  const [, bracket, x, y = present[1], z = present[2]] = args.expect(TRIPLE, 'an index, such as 3 or (3,1,0)');
  if (bracket) args.expect(/^\)/, 'a closing parenthesis');
  return [Number(x), Number(y), Number(z)];
}

/** Takes the rest of the line, as in `block 1 thread (3,0,0)` or `warp 2 lane 3`. */
export function takeCoordinates(args: Arguments, present: { block: Dim3; thread: Dim3 }): Coordinates {
  const given: Coordinates = {};
  while (!args.done) {
    const [word] = args.expect(/^[a-z]+/, 'block, thread, warp or lane');
    const name = (['block', 'thread', 'warp', 'lane'] as const).find((candidate) => candidate.startsWith(word));
    if (!name) return args.reject('Expected block, thread, warp or lane.');
    if (name in given) args.reject(`The ${name} is given twice.`);
    if (name === 'block' || name === 'thread') given[name] = takeIndex(args, present[name]);
    else given[name] = args.number(`the number of a ${name}`);
    if (given.thread && (given.warp ?? given.lane) !== undefined)
      args.reject('Give a thread, or a warp and a lane, but not both.');
  }
  return given;
}
