/** Pairs of a version and the value from then on. Both only grow. */
type History = number[];

function valueAt(history: History | undefined, version: number): number {
  let [low, high] = [0, (history?.length ?? 0) / 2];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (history![2 * middle] <= version) low = middle + 1;
    else high = middle;
  }
  return low > 0 ? history![2 * low - 1] : 0;
}

function raise<Key>(histories: Map<Key, History>, key: Key, version: number, value: number): void {
  const history = histories.get(key);
  if (!history) histories.set(key, [version, value]);
  else if (value > history[history.length - 1]) history.push(version, value);
}

/** A search that takes longer than this gives up and calls the accesses ordered: a race may be missed, not invented. */
const SEARCH_STEPS = 20_000;

/**
 * A sparse vector clock that remembers its past, so that others can refer to a version of it in place of copying it.
 * Copies would cost the square of the number of blocks in a last-block reduction. Versions are epochs.
 */
export class Clock {
  /** For each thread, warp or block: its accesses before this epoch are known. */
  private readonly facts = new Map<number, History>();
  /** All that another clock knew at some version is known. */
  private readonly links = new Map<Clock, History>();

  learn(actor: number, version: number, epoch: number): void {
    if (epoch > 0) raise(this.facts, actor, version, epoch);
  }

  link(other: Clock | undefined, version: number, otherVersion: number): void {
    if (other && other !== this) raise(this.links, other, version, otherVersion);
  }

  /** An epoch after the given one, before which the accesses of one of the actors are known now, or zero. */
  knows(actors: readonly number[], epoch: number): number {
    const own = this.direct(actors, Infinity);
    if (own > epoch) return own;
    const seen = new Map<Clock, number>().set(this, Infinity);
    const queue: [Clock, number][] = [[this, Infinity]];
    let steps = 0;
    for (const [clock, version] of queue) {
      for (const [other, history] of clock.links) {
        if (++steps > SEARCH_STEPS) return epoch + 1;
        const reached = valueAt(history, version);
        // A clock cannot have known of what came after it.
        if (reached <= epoch || reached <= (seen.get(other) ?? 0)) continue;
        const known = other.direct(actors, reached);
        if (known > epoch) return known;
        seen.set(other, reached);
        queue.push([other, reached]);
      }
    }
    return 0;
  }

  /** The latest epoch of any of the actors that it knew at some version, without following links. */
  private direct(actors: readonly number[], version: number): number {
    let most = 0;
    for (const actor of actors) most = Math.max(most, valueAt(this.facts.get(actor), version));
    return most;
  }
}
