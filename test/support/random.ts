import { createHash } from 'node:crypto';

/** A xorshift generator seeded by a name, so that each test has its own repeatable values. */
export class Random {
  private state: number;

  constructor(seed: string) {
    this.state = createHash('sha1').update(seed).digest().readInt32LE() | 1;
  }

  word(): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return this.state >>> 0;
  }

  below(limit: number): number {
    return Math.floor((this.word() / 2 ** 32) * limit);
  }

  bits(width: number): bigint {
    return BigInt.asUintN(width, (BigInt(this.word()) << 32n) | BigInt(this.word()));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }
}
