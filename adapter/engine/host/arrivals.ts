import type { Viewpoint } from '../../symbols/index';
import type { Breakpoint } from '../breakpoints/breakpoint';

/** Tests, counts and logs the host's arrival at some breakpoints. A condition that cannot be tested stops it. */
export function stoppingAmong(
  breakpoints: readonly Breakpoint[],
  frame: Pick<Viewpoint, 'evaluate'>,
  console: { log(lines: string[]): void },
  isTested: (breakpoint: Breakpoint) => boolean = () => false,
): { stopping: Breakpoint[]; excuses: string[] } {
  const excuses: string[] = [];
  const stopping = breakpoints.filter((breakpoint) => {
    const { trigger } = breakpoint;
    if (!trigger) return false;
    try {
      if (!(isTested(breakpoint) || trigger.holdsIn([frame])) || !trigger.hitOnHost()) return false;
    } catch (error) {
      excuses.push(trigger.excuse(error));
      return true;
    }
    if (trigger.logs) console.log([trigger.logLine(frame)]);
    return !trigger.logs;
  });
  return { stopping, excuses };
}
