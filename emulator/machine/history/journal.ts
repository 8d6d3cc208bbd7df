/** A change to the device that is not a write to memory, such as an allocation. */
export interface Change {
  undo(): void;
  redo(): void;
  /** The memory that is held on to only so that it can be undone. */
  readonly bytes?: number;
  /** Called when it can never be undone again, or never redone. */
  settled?(): void;
  cancelled?(): void;
}

/** The changes in order. Those before `position` are in force. */
export class Journal {
  position = 0;
  bytes = 0;
  private readonly changes: Change[] = [];
  /** The position of the first that is still kept. */
  private first = 0;

  /** For a change that has just been made. */
  record(change: Change): void {
    this.changes.push(change);
    this.position++;
    this.bytes += change.bytes ?? 0;
  }

  moveTo(position: number): void {
    while (this.position > position) this.changes[--this.position - this.first].undo();
    while (this.position < position) this.changes[this.position++ - this.first].redo();
  }

  bytesBetween(from: number, to: number): number {
    return this.changes.slice(from - this.first, to - this.first).reduce((sum, { bytes }) => sum + (bytes ?? 0), 0);
  }

  dropBefore(position: number): void {
    for (const change of this.changes.splice(0, position - this.first)) {
      this.bytes -= change.bytes ?? 0;
      change.settled?.();
    }
    this.first = position;
  }

  dropFuture(): void {
    for (const change of this.changes.splice(this.position - this.first)) {
      this.bytes -= change.bytes ?? 0;
      change.cancelled?.();
    }
  }
}
