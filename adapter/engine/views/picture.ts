import type { ElementType } from '../../host/kernel/elements';
import { Band } from './band';
import { TILE, type HeatMap, type Layout, type Tally } from './protocol';
import type { Region } from './region';

/** A buffer at this stop and at the one before. Only the bands that a move has changed are copied and summed again. */
export class Picture {
  private present: Band[] = [];
  private past: Band[] | undefined;
  /** Elements in each band but the last. */
  private readonly bandLength: number;

  constructor(
    private readonly type: ElementType,
    private readonly layout: Layout,
  ) {
    this.bandLength = layout.tileRows * layout.columns;
  }

  /** `compared` is false if the buffer was not read at the stop that is being left. */
  moved(compared: boolean): void {
    this.past = compared ? this.present : undefined;
  }

  read(region: Region): void {
    const { type, layout, bandLength } = this;
    this.present = Array.from({ length: Math.ceil(layout.count / bandLength) }, (_, band) => {
      const [offset, count] = [band * bandLength * type.bytes, Math.min(bandLength, layout.count - band * bandLength)];
      const [bytes, unwritten] = [
        region.bytes(offset, count * type.bytes),
        region.unwritten(offset, count, type.bytes),
      ];
      const old = this.present.at(band);
      return old?.holds(bytes, unwritten) ? old : new Band(bytes, unwritten, type, layout);
    });
  }

  changedAt(index: number): boolean {
    const band = Math.floor(index / this.bandLength);
    return this.past !== undefined && this.present[band].differsAt(this.past[band], index % this.bandLength);
  }

  heatMap(version: number): HeatMap {
    const bands = this.present;
    const changes = bands.map((band, i) => band.changesFrom(this.past?.[i] ?? band));
    const least = Math.min(...bands.map((band) => band.least));
    const most = Math.max(...bands.map((band) => band.most));
    const width = bands[0].flags.length;
    const tiles = Buffer.alloc(2 * width * bands.length);
    bands.forEach(({ flags, means }, row) => {
      for (let tile = 0, at = 2 * width * row; tile < width; tile++, at += 2) {
        tiles[at] = flags[tile] | (changes[row].tiles[tile] ? TILE.changed : 0);
        tiles[at + 1] = most > least ? Math.round(255 * ((means[tile] / 2 - least / 2) / (most / 2 - least / 2))) : 0;
      }
    });
    const tallies = {
      nan: this.total(bands.map(({ nan }) => nan)),
      uninitialized: this.total(bands.map(({ uninitialized }) => uninitialized)),
      changed: this.total(changes.map(({ changed }) => changed)),
    };
    const range = least <= most && { least, most };
    return { version, width, height: bands.length, tiles: tiles.toString('base64'), ...range, tallies };
  }

  private total(ofBands: readonly Tally[]): Tally {
    const band = ofBands.findIndex(({ count }) => count > 0);
    const count = ofBands.reduce((sum, tally) => sum + tally.count, 0);
    return { count, first: band < 0 ? 0 : band * this.bandLength + ofBands[band].first };
  }
}
