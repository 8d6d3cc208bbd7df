import assert from 'node:assert/strict';
import { join } from 'node:path';
import { folderWith } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { debug, ex } from './support';

const SOURCE = `__global__ void k(int2 *out, int *spare) {
  __shared__ int cell;
  int base = blockIdx.x + 10, step = 2;
  auto at = [=](int i) {
    int sum = base + i * step;
    return sum;
  };
  cell = at(3);
  if (blockIdx.x == 0) return;
  out->x = cell;
  out->x = 1;
}
int main() {
  int2 *out;
  int *spare;
  cudaMalloc(&out, 8);
  cudaMalloc(&spare, 4);
  k<<<2, 1>>>(out, spare);
  cudaMemset(spare, 0, 4);
  cudaFree(out);
  cudaFree(spare);
}
template <class... T> __device__ int add(T... xs) {
  return (xs + ...);
}
__global__ void adds(int *out) { *out = add(4, 5, 6); }`;

describe('values in the terminal', () => {
  needsCompiler();
  const program = join(folderWith({ 'k.cu': SOURCE }), 'k.cu');
  const batch = (...commands: string[]) => debug([program, '--batch', ...ex(...commands)]).stdout;

  it("lists a lambda's captures as locals, and its parameters as arguments", () => {
    const said = batch('b 6', 'r', 'echo ---', 'info locals', 'echo ---', 'info args').split('---\n');
    assert.deepEqual(said.slice(1), ['base = 10\nstep = 2\nsum = 16\n', 'i = 3\n']);
  });

  it('gives no old value for memory that nothing had written, though an earlier block left one', () => {
    const said = batch('tbreak k', 'r', 'watch cell', 'watch *out', 'watch *spare', ...Array<string>(5).fill('c'));
    assert.deepEqual(said.match(/(?<=k\.cu:\d+: ).* → .*/g), [
      ...['<uninitialized> → 16', '<uninitialized> → 17'],
      ...['<uninitialized> → 17', '17 → 1'],
      '<uninitialized> → 0',
    ]);
  });

  it('tells the parameters of a pack apart', () => {
    const launch = ['--kernel', 'adds', '--param', 'i32[1]', '--batch'];
    const { stdout, stderr } = debug([program, ...launch, ...ex('b add', 'r', 'info args', 'p xs#2 * xs#0', 'p xs')]);
    assert.ok(stdout.endsWith('xs#0 = 4\nxs#1 = 5\nxs#2 = 6\n$1 = 24\n'), stdout);
    assert.match(stderr, /'xs' is a pack/);
  });

  it('says once that a watchpoint has ended with its call', () => {
    assert.equal(batch('tbreak 6', 'r', 'watch sum', 'c').match(/watchpoint on sum has ended/g)?.length, 1);
  });

  it('does not say that a call has returned when the program is killed in it', () => {
    assert.match(batch('b 6', 'r', 'watch sum', 'kill'), /watchpoint on sum .* has exited\./);
  });
});
