import type { SourceLine } from '../../symbols/index';

/** What a client shows for a breakpoint of any kind. */
export interface BreakpointStatus {
  /** A watchpoint whose call is over, which the user has been told. */
  readonly expired?: boolean;
  readonly id: number;
  readonly state: 'pending' | 'verified' | 'failed';
  /** Why it is not verified. */
  readonly message?: string;
  readonly source?: Omit<SourceLine, 'column'>;
}

const SINGLES = Symbol('added one at a time');

/** Breakpoints of one kind. An editor replaces a group at a time, and commands add and remove single ones. */
export class Roster<Request, Item extends { readonly request: Request; readonly status: BreakpointStatus }> {
  all: readonly Item[] = [];
  private readonly groups = new Map<string | symbol, Item[]>();

  constructor(
    private readonly create: (request: Request) => Item,
    /** The same text for requests that mean the same. */
    private readonly keyOf: (request: Request) => string,
  ) {}

  /** One that stays keeps its id and its hits. */
  replace(group: string, requests: readonly Request[]): Item[] {
    const old = new Map(this.groups.get(group)?.map((kept) => [this.keyOf(kept.request), kept]));
    const items = requests.map((request) => {
      const kept = old.get(this.keyOf(request));
      old.delete(this.keyOf(request));
      return kept ?? this.create(request);
    });
    this.set(group, items);
    return items;
  }

  add(request: Request): Item {
    const item = this.create(request);
    this.set(SINGLES, [...(this.groups.get(SINGLES) ?? []), item]);
    return item;
  }

  find(id: number): Item | undefined {
    return this.all.find(({ status }) => status.id === id);
  }

  remove(id: number): void {
    for (const [group, items] of this.groups) {
      const kept = items.filter(({ status }) => status.id !== id);
      if (kept.length < items.length) this.set(group, kept);
    }
  }

  private set(group: string | symbol, items: Item[]): void {
    this.groups.set(group, items);
    this.all = [...this.groups.values()].flat().sort((a, b) => a.status.id - b.status.id);
  }
}
