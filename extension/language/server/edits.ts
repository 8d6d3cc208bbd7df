interface Edit {
  readonly start: number;
  readonly removed: number;
  readonly inserted: number;
}

/** An offset inside what was replaced stays inside what replaced it. */
function move(offset: number, start: number, before: number, after: number): number {
  return offset >= start + before ? offset + after - before : Math.min(offset, start + after);
}

/** The changes since a text was parsed, which carry offsets from that text to the present one and back. */
export class Edits {
  private readonly edits: Edit[] = [];

  /** Only the part that differs counts, since an editor may send a whole line or file for one letter. */
  add(offset: number, before: string, after: string): void {
    const shorter = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < shorter && before[head] === after[head]) head++;
    while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
    this.edits.push({
      start: offset + head,
      removed: before.length - head - tail,
      inserted: after.length - head - tail,
    });
  }

  forward(offset: number): number {
    return this.edits.reduce((at, { start, removed, inserted }) => move(at, start, removed, inserted), offset);
  }

  back(offset: number): number {
    return this.edits.reduceRight((at, { start, removed, inserted }) => move(at, start, inserted, removed), offset);
  }
}
