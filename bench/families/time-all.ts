import { BASELINE, FAMILIES, type Case } from './cases';
import { Stopwatch } from './stopwatch';

export interface Timing {
  readonly family: string;
  readonly name: string;
  /** For each scalar operation, without checks and with them. */
  readonly nanoseconds: readonly number[];
}

const stopwatches = [false, true].map((checks) => new Stopwatch(checks));
const wanted = new RegExp(process.env.WARPSTEP_INSTRUCTIONS ?? '');

function timingOf(family: string, subject: Case): Timing {
  return { family, name: subject.name, nanoseconds: stopwatches.map((stopwatch) => stopwatch.time(subject)) };
}

const timings = Object.entries(FAMILIES).flatMap(([family, cases]) => {
  const chosen = cases.filter(({ name }) => wanted.test(`${family} ${name}`));
  return chosen.length > 0 ? [timingOf('', BASELINE), ...chosen.map((subject) => timingOf(family, subject))] : [];
});
console.log(JSON.stringify(timings));
