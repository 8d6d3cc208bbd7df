import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Finding } from '../../adapter/engine/index';
import type { Result } from './cli';

/** A JSON report must have one finding for each `// finding: pattern` in the source, on that line, and no other. */
export function assertMarkedFindings(source: string, { status, stdout, stderr }: Result, output: string): void {
  assert.deepEqual({ status, stdout }, { status: 66, stdout: output }, stderr);
  const lines = readFileSync(source, 'utf8').split('\n');
  const patterns = lines.map((text) => /\/\/ finding: (.*)/.exec(text)?.[1]);
  const findings: Finding[] = JSON.parse(stderr).findings;
  assert.deepEqual(
    findings.map(({ line }) => line!).sort((a, b) => a - b),
    patterns.flatMap((pattern, index) => (pattern ? [index + 1] : [])),
    stderr,
  );
  for (const { line, message } of findings) assert.match(message, new RegExp(patterns[line! - 1]!));
}
