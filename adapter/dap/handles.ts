import { UserError } from '../errors';

/** Numbers for things that last until the program runs again. None is used twice, so a stale one fails cleanly. */
export class Handles<T> {
  private readonly items = new Map<number, T>();
  private last = 0;

  constructor(private readonly noun: string) {}

  add(item: T): number {
    this.items.set(++this.last, item);
    return this.last;
  }

  get(handle: number): T {
    const item = this.items.get(handle);
    if (item === undefined) throw new UserError(`There is no ${this.noun} ${handle} at this stop.`);
    return item;
  }

  clear(): void {
    this.items.clear();
  }
}
