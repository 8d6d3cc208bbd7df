import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { platformProblem } from '../../adapter/host/build/toolchain';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';

const KERNELS = readFileSync(join(__dirname, '../host/programs/kernels.ptx'), 'utf8');
const LOAD_LINE = KERNELS.split('\n').findIndex((line) => line.endsWith('// load')) + 1;

describe('warpstep run', () => {
  const cwd = folderWith({
    'my #1.ptx': KERNELS,
    'broken.ptx': '.version 8.0\n.target sm_89\n.address_size 64\n.entry {',
    'edited.ptx':
      '.version 8.0\n.target sm_89\n.address_size 64\n.file 1 "/far/k.cu"\n.entry k() {\n.loc 1 30 0\nfrob;\n}',
    'notes.txt': '',
  });
  const overrun = (...options: string[]) =>
    warpstep(
      ['run', 'my #1.ptx', '--kernel', 'scale', '--block', '4,1', '--param', 'f32[1]', '--param', '2', ...options],
      { cwd },
    );

  it('reports a finding as a compiler would, with its source line', () => {
    const { status, stdout, stderr } = overrun();
    assert.deepEqual({ status, stdout }, { status: 66, stdout: '' });
    const [heading, ...rest] = stderr.split('\n');
    assert.match(heading, new RegExp(`^my #1\\.ptx:${LOAD_LINE}: error: .+ \\[invalid-access\\]$`));
    assert.deepEqual(rest, [
      `   ${LOAD_LINE} |   ld.global.f32 %f2, [%rd3]; // load`,
      '  in kernel scale, block (0,0,0), thread (1,0,0); 3 times in all',
      '',
    ]);
  });

  it('reports as JSON', () => {
    const [{ message, ...finding }, ...others] = JSON.parse(overrun('--format', 'json').stderr).findings;
    assert.equal(typeof message, 'string');
    assert.deepEqual(others, []);
    const place = { file: 'my #1.ptx', line: LOAD_LINE, block: [0, 0, 0], thread: [1, 0, 0] };
    assert.deepEqual(finding, {
      kind: 'invalid-access',
      severity: 'error',
      count: 3,
      kernel: 'scale',
      ...place,
      related: [],
    });
  });

  it('writes SARIF to a file, and text to standard error', () => {
    assert.equal(overrun('--report', 'out.sarif').stderr, overrun().stderr);
    const { version, runs } = JSON.parse(readFileSync(join(cwd, 'out.sarif'), 'utf8'));
    const [{ ruleId, level, locations }] = runs[0].results;
    assert.deepEqual([version, ruleId, level], ['2.1.0', 'invalid-access', 'error']);
    assert.deepEqual(locations[0].physicalLocation, {
      artifactLocation: { uri: 'my%20%231.ptx', uriBaseId: 'SRCROOT' },
      region: { startLine: LOAD_LINE },
    });
  });

  it('writes an empty report for a clean run', () => {
    assert.equal(
      warpstep(['run', 'my #1.ptx', '--kernel', 'keep', '--param', '0', '--report', 'clean.json'], { cwd }).status,
      0,
    );
    assert.deepEqual(JSON.parse(readFileSync(join(cwd, 'clean.json'), 'utf8')), { findings: [] });
  });

  const REFUSALS: [string[], RegExp][] = [
    [['rnu'], /unknown command 'rnu'/],
    [['run'], /missing required argument 'program'/],
    [['run', 'a.ptx', '--optimise'], /unknown option '--optimise'[^]*--optimize/],
    [['run', 'a.ptx', '--grid', '0'], /option --grid is "0"\. It must be a positive whole number/],
    [['run', 'a.ptx', '--report', 'gone/out.json'], /its folder does not exist/],
    [['run', 'gone.ptx'], /Cannot open .*gone\.ptx: no such file/],
    [['run', 'broken.ptx'], /broken\.ptx:4:8: /],
    [['run', 'edited.ptx'], /edited\.ptx:7: .*'frob', compiled from .far.k\.cu:30/],
    [['run', 'my #1.ptx'], /has 3 kernels\. Choose one with --kernel/],
    [['run', 'notes.txt'], /not executable, a source file|needs Linux/],
    [['run', 'a.cu', '100'], /arguments go after "--"|needs Linux/],
  ];
  for (const [args, message] of REFUSALS) {
    it(`refuses ${args.join(' ')}`, () => {
      const { status, stderr } = warpstep(args, { cwd });
      assert.equal(status, 125);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /internal error|\n +at /);
    });
  }

  it('gives a route to Linux on other systems', () => {
    assert.match(platformProblem('win32')!, /wsl --install.*\.ptx file runs here/);
    assert.match(platformProblem('darwin')!, /container/);
  });
});

describe('warpstep doctor', () => {
  needsCompiler();

  it('finds the compiler and builds with it', () => {
    const { status, stdout } = warpstep(['doctor']);
    assert.match(stdout, /ok +nvcc +release 1\d\.\d+ at [^]*ok +Debug build/);
    assert.equal(status, 0);
  });

  it('says how to get what is missing', () => {
    const { status, stdout } = warpstep(['doctor'], { env: { PATH: folderWith() } });
    assert.match(stdout, /problem +Host compiler .*apt install g\+\+/);
    assert.equal(status, 125);
  });
});
