import { linear, randomIntegers, sum, type Workload } from './workloads';

// Kernels that no change to the engine has been measured on, to show how far the speed of the others carries over.

function scan(): Workload {
  const n = 2 ** 19;
  const values = new Int32Array(randomIntegers(n, 1000));
  const expected = values.slice();
  for (let i = 0; i < n; i++) if (i % 256 > 0) expected[i] += expected[i - 1];
  return { n, ...linear(n), inputs: [values], expected };
}

function bitonic(): Workload {
  const n = 2 ** 17;
  const keys = randomIntegers(n, 2 ** 32);
  const expected = keys.slice();
  for (let start = 0; start < n; start += 256) expected.subarray(start, start + 256).sort();
  return { n, ...linear(n), inputs: [keys], expected };
}

function potential(): Workload {
  const n = 2048;
  const bodies = new Float64Array(randomIntegers(4 * n, 1000));
  const squared = (i: number, j: number): number =>
    sum(3, (axis) => (bodies[4 * j + axis] - bodies[4 * i + axis]) ** 2);
  const expected = new Float64Array(n).map((_, i) => sum(n, (j) => bodies[4 * j + 3] / Math.sqrt(squared(i, j) + 1)));
  return { n, ...linear(n), inputs: [bodies], expected };
}

function sparse(): Workload {
  const n = 2 ** 17;
  const starts = new Int32Array(n + 1);
  randomIntegers(n, 64).forEach((length, row) => (starts[row + 1] = starts[row] + length));
  const columns = randomIntegers(starts[n], n, 2);
  const [entries, factors] = [starts[n], n].map((length) => new Float32Array(randomIntegers(length, 100, 3)));
  const expected = new Float32Array(n).map((_, row) =>
    sum(starts[row + 1] - starts[row], (k) => entries[starts[row] + k] * factors[columns[starts[row] + k]]),
  );
  return { n, ...linear(n), inputs: [starts, columns, entries, factors], expected };
}

function distance(): Workload {
  const n = 2 ** 14;
  const letters = new Uint8Array(randomIntegers(16 * n, 4));
  const expected = new Int32Array(n).map((_, word) => {
    const table = Array.from({ length: 17 }, (_, i) => Array.from({ length: 17 }, (_, j) => i + j));
    for (let i = 0; i < 16; i++) {
      for (let j = 0; j < 16; j++) {
        const changed = table[i][j] + Number(letters[16 * word + i] !== letters[j]);
        table[i + 1][j + 1] = Math.min(changed, table[i][j + 1] + 1, table[i + 1][j] + 1);
      }
    }
    return table[16][16];
  });
  return { n, ...linear(n), inputs: [letters], expected };
}

function cipher(): Workload {
  const [n, threads] = [128, 2 ** 15];
  const blocks = randomIntegers(4 * threads, 2 ** 32);
  const expected = blocks.slice();
  const stir = (total: number, addend: number, other: number, bits: number): void => {
    expected[total] += expected[addend];
    expected[other] ^= expected[total];
    expected[other] = (expected[other] << bits) + (expected[other] >>> 3);
  };
  for (let a = 0; a < expected.length; a += 4) {
    for (let turn = 0; turn < n; turn++)
      [16, 12, 8, 7].forEach((bits, i) => (i % 2 ? stir(a + 2, a + 3, a + 1, bits) : stir(a, a + 1, a + 3, bits)));
  }
  return { n, ...linear(threads), inputs: [blocks], expected };
}

export const UNTUNED = { scan, bitonic, potential, sparse, distance, cipher };
