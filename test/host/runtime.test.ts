import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Finding, parseAttributes, Session } from '../../adapter/engine/index';
import { folderWith, TEST_ENV, WARPSTEP, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const PROGRAM = join(__dirname, 'programs/runtime.cu');

const scenario = (name: string, options: string[] = [], input?: string) =>
  warpstep(['run', PROGRAM, '--ignore', 'leak', ...options, '--', name], { cwd: __dirname, input });

function findingsOf(name: string, expectedStatus: number): Finding[] {
  const { status, stdout, stderr } = scenario(name, ['--format', 'json']);
  assert.deepEqual({ status, stdout }, { status: expectedStatus, stdout: 'done\n' }, stderr);
  return JSON.parse(stderr).findings;
}

function isRunning(pid: number): boolean {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('the CUDA runtime', () => {
  needsCompiler();

  for (const name of ['copies', 'symbols', 'arguments', 'managed', 'pinned', 'events', 'properties', 'threads']) {
    it(`serves ${name}`, () => assert.deepEqual(scenario(name), { status: 0, stdout: 'done\n', stderr: '' }));
  }

  it('returns the error of a failed call, and reports it on the host line', () => {
    const lines = readFileSync(PROGRAM, 'utf8').split('\n');
    const expected = lines.flatMap((text, index) => {
      const pattern = /api-error: (.*)/.exec(text)?.[1];
      return pattern ? [{ line: index + 1, pattern, count: text.includes('i < 3') ? 3 : 1 }] : [];
    });
    const findings = findingsOf('mistakes', 66);
    assert.deepEqual(
      findings.map(({ kind, file, line, count }) => ({ kind, file, line, count })),
      expected.map(({ line, count }) => ({ kind: 'api-error', file: 'programs/runtime.cu', line, count })),
    );
    expected.forEach(({ pattern }, index) => assert.match(findings[index].message, new RegExp(pattern)));
  });

  it('only warns about a full device', () => {
    assert.deepEqual(
      findingsOf('full', 0).map(({ severity }) => severity),
      ['warning'],
    );
  });

  it('makes a fault sticky, and reports it once', () => {
    const findings = findingsOf('sticky', 66).map(({ kind, kernel, thread, count }) => ({
      kind,
      kernel,
      thread,
      count,
    }));
    assert.deepEqual(findings, [{ kind: 'invalid-access', kernel: 'add', thread: [4, 0, 0], count: 2 }]);
  });

  it('names a call that it lacks, and keeps the findings made before it', () => {
    const { status, stdout, stderr } = scenario('unsupported');
    assert.deepEqual({ status, stdout }, { status: 125, stdout: '' });
    assert.match(stderr, /api-error[^]*called cudaIpcGetMemHandle, which warpstep does not support/);
  });

  it('keeps host and device output in order', () => {
    assert.equal(scenario('order').stdout, 'printf device 1\ncout device 2\ndone\n');
  });

  it('keeps that order when the output is captured', async () => {
    let text = '';
    const attributes = parseAttributes({
      program: PROGRAM,
      args: ['order'],
      env: { WARPSTEP_CACHE_DIR: TEST_ENV.WARPSTEP_CACHE_DIR },
    });
    const output = (_: string, bytes: Uint8Array) => (text += Buffer.from(bytes).toString());
    await new Session(attributes, { stdio: 'capture', output, diagnostics: assert.fail, progress: () => {} }).run();
    assert.equal(text, 'printf device 1\ncout device 2\ndone\n');
  });

  it("passes the program's streams and status through", () => {
    assert.deepEqual(scenario('echo', [], 'é\r\n\0x'), { status: 3, stdout: 'é\r\n\0x', stderr: 'to stderr' });
  });

  for (const name of ['crash', 'badCopy']) {
    it(`says how the host program crashed (${name})`, () => {
      const { status, stderr } = scenario(name);
      assert.equal(status, 128 + 11);
      assert.match(stderr, /SIGSEGV: a segmentation fault in host code/);
    });
  }

  it('works when the temporary folder is too deep for a socket', () => {
    const deep = 'x'.repeat(120);
    const TMPDIR = join(folderWith({ [`${deep}/keep`]: '' }), deep);
    assert.equal(warpstep(['run', PROGRAM, '--', 'symbols'], { env: { TMPDIR } }).stdout, 'done\n');
  });

  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    it(`leaves no process or file behind after ${signal}`, async () => {
      const TMPDIR = folderWith();
      const ours = spawn(process.execPath, [WARPSTEP, 'run', PROGRAM, '--', 'linger'], {
        env: { ...TEST_ENV, TMPDIR },
      });
      const pid = Number(await once(ours.stdout, 'data'));
      assert.ok(isRunning(pid));
      const closed = once(ours, 'close');
      ours.kill(signal);
      assert.deepEqual(await closed, signal === 'SIGKILL' ? [null, signal] : [128 + 15, null]);
      while (isRunning(pid)) await setTimeout(10);
      assert.deepEqual(readdirSync(TMPDIR), []);
    });
  }
});
