/** A launch of `kernels/<name>.cu` or its twin `.cl`, with the result that plain TypeScript computes for it. */
export interface Workload {
  n: number;
  grid: [number, number];
  block: [number, number];
  launches?: number;
  inputs: NodeJS.TypedArray[];
  /** What the output buffer, zero at first, must hold. Floats are small integers, so every sum is exact. */
  expected: NodeJS.TypedArray;
}

export function randomIntegers(length: number, limit: number, seed = 1): Uint32Array {
  let state = seed;
  return new Uint32Array(length).map(() => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  });
}

export function sum(count: number, term: (index: number) => number): number {
  let total = 0;
  for (let index = 0; index < count; index++) total += term(index);
  return total;
}

export function linear(threads: number): Pick<Workload, 'grid' | 'block'> {
  return { grid: [threads / 256, 1], block: [256, 1] };
}

function square(n: number, cell: (x: number, y: number) => number): Omit<Workload, 'inputs'> {
  const expected = new Float32Array(n * n).map((_, index) => cell(index % n, Math.floor(index / n)));
  return { n, grid: [n / 16, n / 16], block: [16, 16], expected };
}

function dense(): Workload {
  const n = 256;
  const [a, b] = [1, 2].map((seed) => new Float32Array(randomIntegers(n * n, 16, seed)));
  return { ...square(n, (x, y) => sum(n, (k) => a[y * n + k] * b[k * n + x])), inputs: [a, b] };
}

function stencil(): Workload {
  const n = 512;
  const [image, weights] = [n * n, 25].map((length) => new Float32Array(randomIntegers(length, 256)));
  const clamp = (at: number): number => Math.min(Math.max(at - 2, 0), n - 1);
  const blur = (x: number, y: number): number =>
    sum(25, (k) => weights[k] * image[clamp(y + Math.floor(k / 5)) * n + clamp(x + (k % 5))]);
  return { ...square(n, blur), inputs: [image, weights] };
}

function reduction(): Workload {
  const [n, blocks] = [2 ** 22, 2048];
  const [values, expected] = [randomIntegers(n, 1000), new Int32Array(blocks)];
  values.forEach((value, index) => (expected[Math.floor(index / 256) % blocks] += value));
  return { n, ...linear(blocks * 256), inputs: [values], expected };
}

function histogram(): Workload {
  const n = 2 ** 23;
  const [bytes, expected] = [new Uint8Array(randomIntegers(n, 256)), new Int32Array(256)];
  for (const byte of bytes) expected[byte]++;
  return { n, ...linear(2 ** 16), inputs: [bytes], expected };
}

function gather(): Workload {
  const [n, threads] = [2 ** 18, 2 ** 17];
  // A shuffle, so that no two threads ever fall into the same path.
  const keys = randomIntegers(n, 2 ** 32);
  const links = new Int32Array(n).map((_, index) => index).sort((a, b) => keys[a] - keys[b]);
  const values = new Float32Array(randomIntegers(n, 1000, 2));
  const expected = new Float32Array(threads).map((_, at) => sum(64, () => values[(at = links[at])]));
  return { n, ...linear(threads), inputs: [links, values], expected };
}

function divergent(): Workload {
  const n = 2 ** 17;
  // No path that starts this low leaves 32 bits.
  const starts = randomIntegers(n, 100_000).map((value) => value + 1);
  const steps = (value: number): number => (value === 1 ? 0 : 1 + steps(value % 2 ? 3 * value + 1 : value / 2));
  return { n, ...linear(n), inputs: [starts], expected: Int32Array.from(starts, steps) };
}

function int64(): Workload {
  const [n, threads] = [512, 2 ** 14];
  const seeds = new BigUint64Array(randomIntegers(2 * threads, 2 ** 32).buffer);
  const expected = seeds.map((state) => {
    let hash = 0n;
    for (let step = 0; step < n; step++) {
      state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
      hash = BigInt.asUintN(64, 33n * hash + ((state ^ (state >> 29n)) % 1000000007n));
    }
    return hash;
  });
  return { n, ...linear(threads), inputs: [seeds], expected };
}

function launches(): Workload {
  const [n, count] = [256, 10_000];
  const increments = randomIntegers(n, 2 ** 32);
  let expected = new Uint32Array(n);
  for (let launch = 0; launch < count; launch++) expected = expected.map((state, i) => state * 3 + increments[i]);
  return { n, ...linear(n), launches: count, inputs: [increments], expected };
}

export const WORKLOADS = { dense, stencil, reduction, histogram, gather, divergent, int64, launches };
