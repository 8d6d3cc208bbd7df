import { displayName, matchesFunction } from '../symbols/index';

/** Chooses the kernels in which to stop. */
export class KernelFilter {
  private readonly verdicts = new Map<string, boolean>();
  private readonly wildcard: RegExp;

  constructor(private readonly pattern: string | undefined) {
    const literals = (pattern ?? '*').split('*').map((text) => text.replace(/\W/g, '\\$&'));
    this.wildcard = new RegExp(`^(.*::)?${literals.join('.*')}(<.*>)?$`);
  }

  accepts(symbol: string): boolean {
    if (this.pattern === undefined) return true;
    let verdict = this.verdicts.get(symbol);
    if (verdict === undefined) {
      verdict = matchesFunction(symbol, this.pattern) || this.wildcard.test(displayName(symbol));
      this.verdicts.set(symbol, verdict);
    }
    return verdict;
  }

  /** Undefined unless kernels were launched and the filter left out every one. */
  warning(): string | undefined {
    if (this.verdicts.size === 0 || [...this.verdicts.values()].includes(true)) return undefined;
    const names = [...new Set([...this.verdicts.keys()].map((symbol) => displayName(symbol)))].slice(0, 10);
    return `kernelFilter "${this.pattern}" matched none of the kernels that ran, such as ${names.join(', ')}.`;
  }
}
