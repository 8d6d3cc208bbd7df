import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../adapter/engine/index';
import { needsCompiler } from '../support/compiler';
import { BUILDS, check, SEEDS } from './support';

const BUGS = readFileSync(join(__dirname, 'bugs.cu'), 'utf8')
  .split('\n')
  .flatMap((text, index) => {
    const [, debugOnly, kind, pattern] = /\/\/ => (debug )?([\w-]+): (.*)/.exec(text) ?? [];
    return kind ? { line: index + 1, kind, pattern: new RegExp(pattern), debugOnly } : [];
  });

/** Which of a race's two lines comes first depends on the schedule. */
function names({ kind, line, related }: Finding, bug: (typeof BUGS)[number]): boolean {
  const isPair = ['data-race', 'barrier-divergence', 'warp-sync'].includes(kind);
  return kind === bug.kind && (line === bug.line || (isPair && related[0]?.line === bug.line));
}

describe('the checks', function () {
  this.timeout(240_000);
  needsCompiler();

  for (const [build, flags] of Object.entries(BUILDS)) {
    for (const seed of SEEDS) {
      const title = `in the ${build} build, with ${seed.length > 0 ? `seed ${seed[1]}` : 'no seed'}`;

      it(`find each bug once, and nothing else, ${title}`, () => {
        assert.ok(BUGS.length >= 40);
        const { status, findings } = check('bugs.cu', [...flags, ...seed], 'faulty');
        const wrong = BUGS.flatMap((bug) => {
          const found = findings.filter((finding) => names(finding, bug) && finding.severity === 'error');
          if (build !== 'debug' && bug.debugOnly) return [];
          const isRight = found.length === 1 && (build !== 'debug' || bug.pattern.test(found[0].message));
          return isRight ? [] : `line ${bug.line}: ${found.map(({ message }) => message).join(' AND ') || 'missed'}`;
        });
        const others = findings.filter((finding) => !BUGS.some((bug) => names(finding, bug)));
        const extra = others.map(({ line, kind, message }) => `line ${line}: ${kind}: ${message}`);
        assert.deepEqual({ status, wrong, extra }, { status: 66, wrong: [], extra: [] });
      });

      it(`find nothing once they are mended, ${title}`, () => {
        const { status, stderr } = check('bugs.cu', [...flags, ...seed], 'mended');
        assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
      });

      it(`find nothing in correct patterns, ${title}`, () => {
        const { status, stdout, stderr } = check('correct.cu', [...flags, ...seed]);
        assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: 'done\n', stderr: '' });
      });
    }
  }

  it("find nothing in Thrust and CUB, nor a leak in a library's cache", () => {
    const { status, stdout, stderr } = check('libraries.cu', ['--arch', 'compute_89']);
    assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: `${(64 * 65) / 2 + 5000 - 64}\n`, stderr: '' });
  });
});
