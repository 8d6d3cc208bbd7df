import type { GridState } from '../grid';
import type { Launch } from '../launch';
import type { Journal } from './journal';
import { NO_PAGES, type PageKeeper, type PageSet } from './pages';

/** A write by the host, between two launches. */
export interface HostWrite {
  readonly time: number;
  readonly address: number;
  readonly size: number;
  /** Whatever the host gave to describe it. */
  readonly origin: unknown;
}

export interface Checkpoint {
  readonly time: number;
  /** The launch that can be run from here. Between launches there is none, and nothing to run. */
  readonly launch: Launch | undefined;
  /** Absent at the start of a launch. */
  readonly state: GridState | undefined;
  /** A debugger changed something here, so running up to it does not give its state. */
  readonly edited: boolean;
  readonly journal: number;
  /** For the stretch up to the next checkpoint. */
  pages: PageSet;
  readonly hostWrites: HostWrite[];
}

/** Roughly what a checkpoint and its share of a launch take besides their pages and blocks. */
const OVERHEAD = 2500;

const bytesOf = ({ pages, state, hostWrites }: Checkpoint): number =>
  OVERHEAD + pages.bytes + (state?.bytes ?? 0) + 100 * hostWrites.length;

const isSpare = ({ state, edited, launch }: Checkpoint, previous: Checkpoint): boolean =>
  state !== undefined && !edited && previous.launch === launch;

/**
 * The checkpoints in order of time. Global memory is as at `base`, plus the writes whose pages the keeper holds. Each
 * stretch before `base` holds the pages of its start, and each one after it those of its end.
 */
export class Checkpoints {
  readonly all: Checkpoint[] = [];
  base = -1;
  private bytes = 0;
  private stateBytes = 0;

  constructor(
    private readonly keeper: PageKeeper,
    private readonly journal: Journal,
    private readonly budget: number,
  ) {}

  get used(): number {
    return this.bytes + this.journal.bytes + this.keeper.open.bytes;
  }

  /** Adds one for this moment, after `base`. Any later ones stay. */
  add({ time, launch, state, edited }: Pick<Checkpoint, 'time' | 'launch' | 'state' | 'edited'>): void {
    const { all, base } = this;
    const isLast = base === all.length - 1;
    const pages = isLast ? NO_PAGES : all[base].pages;
    const checkpoint = { time, launch, state, edited, journal: this.journal.position, pages, hostWrites: [] };
    if (isLast) all.push(checkpoint);
    else all.splice(base + 1, 0, checkpoint);
    this.count(checkpoint, 1);
    this.pass();
    this.trim();
  }

  /** To call when running has reached the checkpoint after `base`. */
  pass(): void {
    const pages = this.keeper.close();
    const passed = this.base < 0 ? undefined : this.all[this.base];
    this.base++;
    if (!passed) return;
    this.bytes += pages.bytes - passed.pages.bytes;
    passed.pages = pages;
  }

  noteHostWrite(write: HostWrite): void {
    if (this.base >= 0) this.change(this.all[this.base], ({ hostWrites }) => hostWrites.push(write));
  }

  moveTo(index: number): void {
    const { keeper, all } = this;
    keeper.swap(keeper.close());
    while (this.base > index) keeper.swap(all[--this.base].pages);
    while (this.base < index) keeper.swap(all[this.base++].pages);
    this.journal.moveTo(all[index].journal);
  }

  /** The last from which a launch can run, at or before a time. */
  indexAt(time: number): number {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.all[middle].time <= time) low = middle + 1;
      else high = middle;
    }
    while (low > 0 && !this.all[low - 1].launch) low--;
    return low - 1;
  }

  dropFuture(): void {
    for (const checkpoint of this.all.splice(this.base + 1)) this.count(checkpoint, -1);
    this.change(this.all[this.base], (checkpoint) => (checkpoint.pages = NO_PAGES));
    this.journal.dropFuture();
  }

  /** Only at the present. */
  clear(): void {
    this.keeper.close().release(this.keeper.slabs);
    this.dropFirst(this.all.length, this.journal.position);
  }

  /** First the checkpoints inside launches thin out, and then the oldest go, so many that it is not soon needed again. */
  trim(): void {
    if (this.stateBytes > this.budget / 4) this.thin();
    if (this.used <= this.budget) return;
    let [count, excess] = [0, this.used - this.budget * (7 / 8)];
    for (; count < this.base && excess > 0; count++) {
      excess -=
        bytesOf(this.all[count]) + this.journal.bytesBetween(this.all[count].journal, this.all[count + 1].journal);
    }
    if (count > 0) this.dropFirst(count, this.all[count].journal);
  }

  /** A stretch may be as long as it is old, so the lengths double going back. */
  private thin(): void {
    const { all, base } = this;
    let kept = 0;
    for (let i = 1; i < base; i++) {
      const [last, checkpoint, end] = [all[kept], all[i], all[i + 1].time];
      if (!isSpare(checkpoint, last) || end - last.time > all[base].time - end) all[++kept] = checkpoint;
      else {
        this.change(last, (merged) => (merged.pages = merged.pages.absorb(checkpoint.pages, this.keeper.slabs)));
        this.count(checkpoint, -1);
      }
    }
    this.base -= all.splice(kept + 1, Math.max(base - kept - 1, 0)).length;
    this.thinAhead();
  }

  /** A search that goes back leaves checkpoints behind it, which thin out likewise. */
  private thinAhead(): void {
    const { all, base } = this;
    let kept = base + 1;
    for (let i = base + 2; i < all.length; i++) {
      const [last, checkpoint, end] = [all[kept], all[i], all.at(i + 1)?.time ?? Infinity];
      if (!isSpare(checkpoint, last) || end - last.time > last.time - all[base].time) all[++kept] = checkpoint;
      else {
        this.count(checkpoint, -1);
        this.change(last, (merged) => (merged.pages = checkpoint.pages.absorb(merged.pages, this.keeper.slabs)));
      }
    }
    all.splice(kept + 1);
  }

  private dropFirst(count: number, journal: number): void {
    for (const checkpoint of this.all.splice(0, count)) {
      this.count(checkpoint, -1);
      checkpoint.pages.release(this.keeper.slabs);
    }
    this.base -= count;
    this.journal.dropBefore(journal);
  }

  private change(checkpoint: Checkpoint, change: (checkpoint: Checkpoint) => void): void {
    this.count(checkpoint, -1);
    change(checkpoint);
    this.count(checkpoint, 1);
  }

  private count(checkpoint: Checkpoint, sign: 1 | -1): void {
    this.bytes += sign * bytesOf(checkpoint);
    this.stateBytes += sign * (checkpoint.state?.bytes ?? 0);
  }
}
