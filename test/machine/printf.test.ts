import assert from 'node:assert/strict';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { Random } from '../support/random';

const DOUBLES = [
  '0.0',
  '-0.0',
  '0.5',
  '2.5',
  '0.125',
  '1e21',
  '9.9999995',
  '999999.5',
  '1e-5',
  '5e-324',
  '1.7e308',
  'INFINITY',
  'NAN',
];

function randomCall(random: Random): string {
  const double = () => (random.below(2) ? random.pick(DOUBLES) : `${random.word() - 2 ** 31}e${random.below(40) - 25}`);
  const [style, value] = random.pick<[string, string]>([
    [random.pick([...'fFeEgGaA']), `(double)${double()}`],
    [random.pick([...'feg']), `(double)${double()}`],
    [random.pick(['', 'h', 'hh']) + random.pick([...'diuoxX']), `(int)${random.word() >>> random.below(32)}u`],
    [random.pick(['l', 'll', 'z']) + random.pick([...'dux']), `${random.bits(64) >> BigInt(random.below(65))}ull`],
    ['s', random.pick(['""', '"warp"', '"größe"'])],
  ]);
  const flags = [...(style === 's' ? '-' : '-+ #0')].filter(() => random.below(4) === 0).join('');
  const [width, precision] = [random.pick(['', '', '3', '14', '*']), random.pick(['', '', '.0', '.3', '.20', '.*'])];
  const stars = [width, precision].filter((part) => part.includes('*')).map(() => `${random.below(20) - 8}, `);
  return `printf("%c %${flags}${width}${precision}${style}|%p%%\\n", 'x', ${stars.join('')}${value}, (void *)${random.below(2) * 4096});`;
}

describe('device printf', () => {
  needsCompiler();

  it("gives what the host's C library gives", () => {
    const random = new Random('printf');
    const source = `#include <cstdio>
      #include <cmath>
      __host__ __device__ void show() { ${Array.from({ length: 400 }, () => randomCall(random)).join('\n')} }
      __global__ void kernel() { show(); }
      int main() { show(); puts("device"); kernel<<<1, 1>>>(); cudaDeviceSynchronize(); }`;
    const { status, stdout, stderr } = warpstep(['run', 'a.cu', '--compiler-arg=-w'], {
      cwd: folderWith({ 'a.cu': source }),
    });
    assert.equal(status, 0, stderr);
    const [host, device] = stdout.split('device\n').map((text) => text.split('\n'));
    assert.equal(host.length, 401);
    assert.deepEqual(device, host);
  });
});
