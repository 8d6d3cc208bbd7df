// The race shadow. A cell stands for a word, or for less on a page that has been split, and holds three records.

/** The last write, a read, and another thread's read that is not ordered with that one. */
export const CELL = { write: 0, read: 8, otherRead: 16, bytes: 24 } as const;

/** A record is two words: the epoch of the access, and then these fields. */
export const META = {
  thread: 0x3ff,
  /** The bytes of the word that were accessed. */
  bytesShift: 10,
  bytes: 15 << 10,
  /** Several threads stored this value. */
  agreed: 1 << 14,
  /** The access is atomic with others in its block, or in the whole device. */
  blockAtomic: 1 << 15,
  deviceAtomic: 1 << 16,
  siteShift: 17,
} as const;

export const SITES = 2 ** (32 - META.siteShift);

/** The epoch of an asynchronous copy that has not been waited for. Nothing is ordered after it. */
export const IN_FLIGHT = -1;

/** Shadow is kept for pages of physical memory. A page's entry is its address plus the log of its cells' size. */
export const PAGE_SHIFT = 12;

/** What a site asks of the check, in the bits that a record uses for its thread. */
export const SITE_FLAGS = {
  /** It may acquire or release, if anything has been released through its object or the warp has fenced. */
  strong: 1,
  /** It always needs a look. */
  ordered: 2,
  asynchronous: 4,
  /** It may be waiting for a flag, if anything at all has been released. */
  waiting: 8,
  /** As in `Site`. */
  swaps: 16,
} as const;

/** The top five bits of this times an object's first address choose its bit of `STATE.released`. */
export const RELEASE_HASH = 0x9e3779b1;

/** How the conflict between two accesses turns out, if it is not an exit. */
export const SAME_VALUE = -1;
