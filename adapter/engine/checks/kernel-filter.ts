import { displayName, matchesFunction } from '../../symbols/index';

/** The text of a regular expression for a pattern in which `*` stands for any text. */
export function wildcardSource(pattern: string): string {
  return pattern.replace(/\W/g, (sign) => (sign === '*' ? '.*' : `\\${sign}`));
}

/** Chooses the kernels to check and to stop in. */
export class KernelFilter {
  private readonly verdicts = new Map<string, boolean>();
  private readonly wildcard: RegExp;

  constructor(private readonly pattern: string | undefined) {
    this.wildcard = new RegExp(`^(.*::)?${wildcardSource(pattern ?? '*')}(<.*>)?$`);
  }

  accepts(symbol: string): boolean {
    if (this.pattern === undefined) return true;
    let verdict = this.verdicts.get(symbol);
    if (verdict === undefined) {
      verdict = matchesFunction(symbol, this.pattern) || this.acceptsName(displayName(symbol));
      this.verdicts.set(symbol, verdict);
    }
    return verdict;
  }

  acceptsName(name: string): boolean {
    return this.wildcard.test(name);
  }

  /** Undefined unless kernels were launched and the filter left out every one. */
  warning(): string | undefined {
    if (this.verdicts.size === 0 || [...this.verdicts.values()].includes(true)) return undefined;
    const names = [...new Set([...this.verdicts.keys()].map((symbol) => displayName(symbol)))].slice(0, 10);
    return `kernelFilter "${this.pattern}" matched none of the kernels that ran, such as ${names.join(', ')}.`;
  }
}
