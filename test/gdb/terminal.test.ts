import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseRecord, quote } from '../../adapter/host/gdb/mi';
import { isDeviceLine } from '../../adapter/engine/host/source-clues';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler, needsGdb } from '../support/compiler';
import { NO_GDB } from '../support/dap';
import { HOST } from './support';

const at = (marker: string) => `host.cu:${HOST.line(marker)}`;

function batch(commands: string[], input = ''): string {
  const args = ['debug', 'host.cu', '--batch', ...commands.flatMap((command) => ['-ex', command])];
  const { stdout, stderr } = warpstep(args, { cwd: __dirname, input });
  assert.equal(stderr, '');
  return stdout;
}

describe('host code in the terminal', () => {
  needsCompiler();
  needsGdb();

  it('goes from main into a kernel, and shows both sides', () => {
    const said = batch([
      ...['break launch', 'run', 'info args', 'up', 'print *device@4', 'print host[3]', 'x/3dw shared'],
      ...['step', 'thread 1', 'bt', 'info calls', 'info allocations'],
    ]);
    for (const expected of [
      `Breakpoint 1, launch \\(job=…\\) at ${at('launch')}`,
      'job = {count = 4, scale = 1.5, data = 0x',
      '\\$1 = {0.1, 1, 2, 3}\n\\$2 = 3\n0x\\w+:\t0\t7\t0\n',
      `scale<<<.* at ${at('kernel')}`,
      `#0  launch .* at ${at('launch')}\n#1  main \\(argc=1, .* at ${at('call')}\n`,
      `${at('upload')} +success +cudaMemcpy\\(to=0x\\w+ \\(device\\), .*count=16`,
      `12 +managed +cudaMallocManaged +${at('managed')}`,
    ])
      assert.match(said, new RegExp(expected));
  });

  it("stops at a call for a condition on its caller's variables, and steps on from there", () => {
    const said = batch(['break cudaMemcpy if sum == 14 && kind == 2', 'run', 'next']);
    assert.match(
      said,
      new RegExp(`cudaMemcpyDeviceToHost\\)\nBreakpoint 1, main .* at ${at('download')}\n.*\n.*@print\n$`),
    );
  });

  it('follows managed memory from a host frame, unless the two copies differ', () => {
    const ask = ['who-wrote shared[1]', 'who-wrote sum'];
    const args = ['debug', 'host.cu', '--batch'];
    const commands = [`break ${at('upload')}`, `break ${at('print')}`, 'run', ask[0], 'continue', ...ask];
    const { stdout, stderr } = warpstep([...args, ...commands.flatMap((one) => ['-ex', one])], { cwd: __dirname });
    assert.match(stdout, /The host wrote shared\[1\]/);
    assert.match(stderr, /copy of shared\[1\] differs[^]*sum is in the host's memory/);
  });

  it('takes a host breakpoint between runs', () => {
    assert.match(
      batch(['run', `break ${at('print')}`, 'run']),
      new RegExp(`^Breakpoint 1, main .* at ${at('print')}`, 'm'),
    );
  });

  it('gives the program its input, from a file or from ours', () => {
    const file = join(folderWith({ 'in put': '1 2\n' }), 'in put');
    assert.match(batch(['run read', `run read < "${file}"`], '100\n'), /^sum 114,[^]*^sum 17,/m);
  });

  it('has gdb in doctor, as something optional', () => {
    assert.match(warpstep(['doctor']).stdout, /^ok +gdb +release \d+/m);
    const { status, stdout } = warpstep(['doctor'], { env: NO_GDB });
    assert.deepEqual([status, /^missing +gdb .*apt install gdb/m.test(stdout)], [0, true]);
  });
});

describe('talking to gdb', () => {
  it('keeps any text on one line, and reads it back', () => {
    const survives = (text: string) => {
      const line = Buffer.from(`7^done,a=[b={c=${quote(text)}}],d=""`).toString('latin1');
      assert.doesNotMatch(line, /[\r\n]/);
      assert.deepEqual(parseRecord(line), { sign: '^', token: 7, kind: 'done', fields: { a: [{ c: text }], d: '' } });
    };
    fc.assert(fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' })), survives), {
      seed: 1,
    });
  });

  it('is spared only for lines that are plainly device code', () => {
    const lines = {
      '__global__ void': true,
      'k() {': true,
      '  work();': true,
      '}': true,
      __host__: false,
      '__device__ int both() {': false,
      '  return 1;': false,
      '} // both': false,
      'int main() { // not __global__': false,
      '  each([] __device__(int i) {': false,
      '    inside(i);': true,
      '  }); after();': false,
      '  outside();': false,
    };
    const path = join(folderWith({ 'a.cu': Object.keys(lines).join('\r\n') }), 'a.cu');
    assert.deepEqual(Object.fromEntries(Object.keys(lines).map((text, i) => [text, isDeviceLine(path, i + 1)])), lines);
  });
});
