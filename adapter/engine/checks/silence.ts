import { isAbsolute, normalize, relative, resolve } from 'node:path';
import { sourceLines } from '../../host/index';
import { REPORTED_KINDS, type Place, type Sighting } from '../findings';
import { KernelFilter, wildcardSource } from './kernel-filter';

const KIND = `(?:all|${REPORTED_KINDS.join('|')})`;
/** One entry of the `ignore` attribute. */
export const IGNORE_RULE = new RegExp(`^(${KIND}(?:, ?${KIND})*)(?::(file|kernel)=(.+))?$`);
const COMMENT = /(?:\/\/|\/\*).*?\bwarpstep:\s*ignore\s+([\w-]+(?:\s*,\s*[\w-]+)*)/;

type Rule = (sighting: Sighting) => boolean;

function names(list: string, kind: string): boolean {
  return list.split(/\s*,\s*/).some((name) => name === kind || name === 'all');
}

/** A relative pattern matches whole parts of the path from the folder, so that the folder's own name matches nothing. */
function fileTest(pattern: string, folder: string): (place: Place | undefined) => boolean {
  const wanted = new RegExp(`(^|/)${wildcardSource(normalize(pattern).replace(/\/$/, ''))}(/|$)`);
  return (place) =>
    place?.file !== undefined && wanted.test(isAbsolute(pattern) ? place.file : relative(folder, place.file));
}

function ruleOf(text: string, folder: string): Rule {
  const [, kinds, scope, pattern] = IGNORE_RULE.exec(text)!;
  const inFile = scope === 'file' ? fileTest(pattern, folder) : undefined;
  const kernels = scope === 'kernel' ? new KernelFilter(pattern) : undefined;
  return ({ finding, partner }) =>
    names(kinds, finding.kind) &&
    (!inFile || inFile(finding) || inFile(partner)) &&
    (!kernels || (finding.kernel !== undefined && kernels.acceptsName(finding.kernel)));
}

/** The findings that the user does not want: by a rule, or by a comment on one of their lines. */
export class Silence {
  private readonly rules: Rule[];
  private readonly texts = new Map<string, readonly string[]>();

  constructor(rules: readonly string[] = [], folder = '') {
    this.rules = rules.map((rule) => ruleOf(rule, resolve(folder)));
  }

  covers(sighting: Sighting): boolean {
    const { finding, partner = {}, callers = [] } = sighting;
    const isCommented = (place: Place): boolean => names(COMMENT.exec(this.textAt(place))?.[1] ?? '', finding.kind);
    return this.rules.some((rule) => rule(sighting)) || [finding, partner, ...callers].some(isCommented);
  }

  private textAt({ file, line }: Place): string {
    if (!file || !line) return '';
    if (!this.texts.has(file)) this.texts.set(file, sourceLines(file));
    return this.texts.get(file)![line - 1] ?? '';
  }
}
