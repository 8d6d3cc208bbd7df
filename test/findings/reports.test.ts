import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv-draft-04';
import type { Log } from 'sarif';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { Marked } from '../support/dap';
import { check, type Checked } from './support';

const CASES = new Marked(join(__dirname, 'cases.cu'));

/** As in `error data-race @read, @write`. */
function outline({ findings }: Checked): string[] {
  return findings.map(({ severity, kind, related, ...own }) => {
    const places = [own, ...related].map(({ file, line }) => (file === 'cases.cu' ? CASES.marker(line!) : file));
    return `${severity} ${kind} ${places.join(', ')}`.trim();
  });
}

const run = (name: string, ...options: string[]): Checked => check('cases.cu', options, ...name.split(' '));

describe('findings', () => {
  needsCompiler();

  it('give both accesses of a race, and count one bug over all its launches', () => {
    const result = run('swap');
    const [race] = result.findings;
    assert.deepEqual(outline(result), ['error data-race @read, @write']);
    assert.deepEqual([race.count, race.thread, race.related[0].thread], [3 * 2, [63, 0, 0], [31, 0, 0]]);
    assert.match(
      result.stderr,
      /^cases\.cu:\d+: error: this read of tile\[3\]\[7\] .*\n.*@read\n.*6 times in all\ncases\.cu:\d+: note: the write of tile\[3\]\[7\] .*\n.*@write\n$/,
    );
  });

  it('name bytes where an optimised build has no types', () => {
    assert.match(run('swap', '--optimize').findings[0].message, /read of byte 124 of tile is not/);
  });

  it('give the use and the load of an unwritten value', () => {
    assert.deepEqual(outline(run('unset')), ['error uninitialized-value @use, @load']);
  });

  it('only warn of volatile warp code', () => {
    const result = run('lockstep');
    assert.deepEqual([result.status, ...outline(result)], [0, 'warning data-race @volatile, @volatile']);
  });

  it('say who waits where in a deadlock', () => {
    const result = run('stuck');
    assert.deepEqual(outline(result), ['error deadlock @warp, @warp, @block']);
    const [first, second] = result.findings[0].related.map(({ message }) => message);
    assert.match(first, /^16 threads .*\(lanes 0-15 of warp 0\) wait here/);
    assert.match(second, /^48 threads .*\(warp 1 and lanes 16-31 of warp 0\) wait here/);
  });

  it('warn of a long unwritten stretch that reaches the host through a device copy, and not of a short one', () => {
    const result = run('copy');
    assert.equal(result.status, 0);
    assert.match(outline(result).join(), /^warning uninitialized-value @copy, [^,]*$/);
    assert.match(result.findings[0].message, /3,072 bytes, from byte 1,024,/);
  });

  it('warn of leaks by line, after a run that ended well', () => {
    const result = run('leak well');
    assert.deepEqual([result.status, ...outline(result)], [0, 'warning leak @leak']);
    assert.deepEqual([result.findings[0].count, result.findings[0].message.slice(0, 11)], [3, '3,000 bytes']);
    for (const end of ['fault', 'reset', 'failure', 'crash']) assert.doesNotMatch(run(`leak ${end}`).stderr, /\[leak/);
  });

  it('are left out with --no-checks, and in kernels that --kernel-filter leaves out', () => {
    for (const name of ['swap', 'unset', 'copy', 'leak well']) assert.equal(run(name, '--no-checks').stderr, '');
    const kernels = run('vendor', '--kernel-filter', 'the*').findings.map(({ kernel }) => kernel);
    assert.deepEqual(kernels, ['theirs']);
    assert.match(run('vendor', '--kernel-filter', 'none').notes![0], /matched none/);
  });

  it('are silenced by a comment that names their kind, on either line of a race', () => {
    assert.deepEqual(outline(run('commented')), ['error data-race @loud, @loud']);
  });

  it('are silenced by file and by kernel', () => {
    const left = (...rules: string[]) =>
      run('vendor', ...rules.flatMap((rule) => ['--ignore', rule])).findings.map(({ kernel }) => kernel);
    assert.deepEqual(left('data-race:file=vendor/'), ['swap']);
    assert.deepEqual(left('all:file=*.cuh'), ['swap']);
    assert.deepEqual(left('leak,data-race:kernel=sw*'), ['theirs']);
    assert.deepEqual(left('data-race'), []);
    assert.deepEqual(left('leak:file=vendor', 'all:file=findings', 'all:file=vend'), ['theirs', 'swap']);
    const { status, stderr } = warpstep(['run', CASES.path, '--ignore', 'race']);
    assert.equal(status, 125);
    assert.match(stderr, /option --ignore .* data-race, /);
  });

  it('say where each warp was when --timeout ends a run', () => {
    // A slow machine may not have reached the loop yet.
    let result = run('endless', '--timeout', '2');
    for (let seconds = 8; seconds <= 32 && result.findings[0].related.length < 2; seconds *= 4)
      result = run('endless', '--timeout', `${seconds}`);
    assert.deepEqual([result.status, ...outline(result)], [66, 'error timeout @spin, @spin, @wait']);
    assert.match(result.findings[0].related[1].message, /^96 threads of block \(0,0,0\) \(warps 1-3\) wait here/);
    assert.match(run('sleep', '--timeout', '0.5').stderr, /after 0.5 seconds, in host code/);
    assert.equal(run('lockstep', '--timeout', '1000').status, 0);
    assert.equal(warpstep(['run', CASES.path, '--timeout', 'soon']).status, 125);
  });

  it('come with a note if no kernel ran', () => {
    const { status, notes, stderr } = run('nothing');
    assert.deepEqual([status, notes?.length], [0, 1]);
    assert.match(stderr, /No kernel ran/);
  });

  it('are valid SARIF, with paths from the top of the repository', () => {
    const source = readFileSync(CASES.path, 'utf8').replace('"vendor/', `"${__dirname}/vendor/`);
    const root = folderWith({ '.git/HEAD': '', 'my src/é.cu': source.replaceAll('\n', '\r\n'), 'build/keep': '' });
    const schema = JSON.parse(
      readFileSync(require.resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'), 'utf8'),
    );
    const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
    const [race, idle] = ['swap', 'nothing'].map((name) => {
      const args = ['run', '../my src/é.cu', '--format', 'sarif', '--', name];
      const log: Log = JSON.parse(warpstep(args, { cwd: join(root, 'build') }).stderr);
      assert.ok(validate(log), JSON.stringify(validate.errors));
      return log.runs[0];
    });
    const [{ locations, relatedLocations }] = race.results!;
    assert.deepEqual(
      [...locations!, ...relatedLocations!].map(({ physicalLocation: at }) => [at!.artifactLocation!.uri, at!.region]),
      ['read', 'write'].map((marker) => ['my%20src/%C3%A9.cu', { startLine: CASES.line(marker) }]),
    );
    assert.match(idle.invocations![0].toolExecutionNotifications![0].message.text!, /No kernel ran/);
  });
});
