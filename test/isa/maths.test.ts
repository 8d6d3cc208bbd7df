import assert from 'node:assert/strict';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { Random } from '../support/random';
import { FORMATS } from './support/ieee';

type Range = [low: number, high: number];
/** Expressions of `x` and `y`. The host's is evaluated in `long double`, then rounded. */
interface Case {
  type: 'f32' | 'f64';
  device: string;
  host: string;
  ulps: number;
  range: Range;
}

const WIDE: Range = [-1e9, 1e9];
const POSITIVE: Range = [0, 1e9];
const MODERATE: Range = [-80, 80];
const UNIT: Range = [-1, 1];

/** The bounds, for float and for double, are those of the CUDA programming guide's tables of mathematical functions. */
// prettier-ignore
const LIBRARY: [call: string, float: number, double: number, range: Range][] = [
  ['sin(x)', 2, 2, WIDE], ['cos(x)', 2, 2, [-1e15, 1e15]], ['tan(x)', 4, 2, WIDE],
  ['asin(x)', 2, 2, UNIT], ['acos(x)', 2, 2, UNIT], ['atan(x)', 2, 2, WIDE], ['atan2(x, y)', 3, 2, WIDE],
  ['sinh(x)', 3, 2, MODERATE], ['cosh(x)', 2, 1, MODERATE], ['tanh(x)', 2, 1, MODERATE],
  ['asinh(x)', 3, 3, WIDE], ['acosh(x)', 4, 3, POSITIVE], ['atanh(x)', 3, 2, UNIT],
  ['exp(x)', 2, 1, MODERATE], ['exp2(x)', 2, 1, MODERATE], ['exp10(x)', 2, 1, MODERATE], ['expm1(x)', 1, 1, MODERATE],
  ['log(x)', 1, 1, POSITIVE], ['log2(x)', 1, 1, POSITIVE], ['log10(x)', 2, 1, POSITIVE], ['log1p(x)', 1, 1, POSITIVE],
  ['pow(x, y)', 4, 2, [0, 20]], ['sqrt(x)', 0, 0, POSITIVE], ['cbrt(x)', 1, 1, WIDE], ['hypot(x, y)', 3, 2, WIDE],
  ['erf(x)', 2, 2, [-6, 6]], ['erfc(x)', 4, 5, [-6, 6]], ['lgamma(x)', 6, 4, POSITIVE], ['tgamma(x)', 5, 10, [0, 30]],
  ['fmod(x, y)', 0, 0, WIDE], ['remainder(x, y)', 0, 0, WIDE], ['ldexp(x, 5)', 0, 0, WIDE], ['logb(x)', 0, 0, WIDE],
  ['round(x)', 0, 0, WIDE], ['rint(x)', 0, 0, WIDE], ['trunc(x)', 0, 0, WIDE], ['floor(x)', 0, 0, WIDE],
  ['ceil(x)', 0, 0, WIDE], ['fabs(x)', 0, 0, WIDE],
];

/** Where the guide bounds the absolute error, the range keeps results in [0.5, 1], and the bound is in ulps there. */
const INTRINSICS: [device: string, host: string, ulps: number, range: Range][] = [
  ['__sinf(x)', 'sinl(x)', 7, [0.6, 2.5]],
  ['__cosf(x)', 'cosl(x)', 8, UNIT],
  ['__expf(x)', 'expl(x)', 6, [-4, 4]],
  ['__logf(x)', 'logl(x)', 3, [2, 1e9]],
  ['__log2f(x)', 'log2l(x)', 2, [2, 1e9]],
  ['__fdividef(x, y)', 'x / y', 2, WIDE],
  ['__fdiv_rn(x, y)', 'x / y', 0, WIDE],
  ['__fsqrt_rn(x)', 'sqrtl(x)', 0, POSITIVE],
  ['__frsqrt_rn(x)', '1 / sqrtl(x)', 0, POSITIVE],
  ['rsqrtf(x)', '1 / sqrtl(x)', 2, POSITIVE],
  ['__saturatef(x)', 'x > 1 ? 1 : x > 0 ? x : 0', 0, [-2, 2]],
];

const CASES: Case[] = [
  ...LIBRARY.flatMap(([call, float, double, range]): Case[] => [
    { type: 'f32', device: call.replace('(', 'f('), host: call.replace('(', 'l('), ulps: float, range },
    { type: 'f64', device: call, host: call.replace('(', 'l('), ulps: double, range },
  ]),
  ...INTRINSICS.map(([device, host, ulps, range]): Case => ({ type: 'f32', device, host, ulps, range })),
];
const SAMPLES = 96;

/** Reads operands from standard input, and prints the bits of each device result beside the host's. */
const PROGRAM = `#include <cmath>
#include <cstdio>
#include <cstring>
typedef float f32;
typedef double f64;

template <typename T> void compare(void (*kernel)(T *), long double (*reference)(long double, long double)) {
  T operands[2 * ${SAMPLES}], results[${SAMPLES}], *data;
  for (T &operand : operands) {
    double value;
    if (scanf("%lf", &value) == 1) operand = value;
  }
  cudaMalloc(&data, sizeof operands);
  cudaMemcpy(data, operands, sizeof operands, cudaMemcpyHostToDevice);
  kernel<<<1, ${SAMPLES}>>>(data);
  cudaMemcpy(results, data, sizeof results, cudaMemcpyDeviceToHost);
  cudaFree(data);
  for (int i = 0; i < ${SAMPLES}; i++) {
    unsigned long long device = 0, host = 0;
    T expected = reference(operands[i], operands[${SAMPLES} + i]);
    memcpy(&device, &results[i], sizeof(T));
    memcpy(&host, &expected, sizeof(T));
    printf("%llu %llu\\n", device, host);
  }
}
${CASES.map(({ type, device }, i) => `__global__ void k${i}(${type} *d) { d += threadIdx.x; ${type} x = d[0], y = d[${SAMPLES}]; *d = ${device}; (void)y; }`).join('\n')}
int main() {
${CASES.map(({ host }, i) => `  compare(k${i}, [](long double x, long double y) -> long double { return ${host}; });`).join('\n')}
}
`;

/** Special values first, then ones spread evenly over the range and ones spread over its orders of magnitude. */
function operandsFor({ range: [low, high], device }: Case, random: Random): number[] {
  const special = [NaN, 0, 1, -1, 0.5, 2.5, -2.5].filter((x) => !(x < low || x > high));
  if (!device.startsWith('__')) special.push(Infinity, -Infinity);
  const draw = () => {
    const even = low + (high - low) * (Number(random.bits(53)) / 2 ** 53);
    return Math.max(low, even / 2 ** random.pick([0, random.below(Math.log2(high) + 8)]));
  };
  return Array.from({ length: 2 * SAMPLES }, (_, index) => special[index] ?? draw());
}

describe('the CUDA maths library', () => {
  needsCompiler();
  const random = new Random('maths');
  const operands = CASES.map((subject) => operandsFor(subject, random));

  for (const [build, options] of Object.entries({ debug: [], optimised: ['--optimize'] })) {
    it(`agrees with the host's within the documented bounds in the ${build} build`, function () {
      this.timeout(180_000);
      const cwd = folderWith({ 'maths.cu': PROGRAM });
      const { status, stdout, stderr } = warpstep(['run', 'maths.cu', ...options], {
        cwd,
        input: operands.flat().join(' '),
      });
      assert.equal(status, 0, stderr);
      const results = stdout
        .trim()
        .split('\n')
        .map((line) => line.split(' ').map(BigInt));
      assert.equal(results.length, CASES.length * SAMPLES);

      const wrong = results.flatMap(([device, host], row) => {
        const [index, sample] = [Math.floor(row / SAMPLES), row % SAMPLES];
        const { type, device: call, ulps } = CASES[index];
        const format = FORMATS[type];
        const close = format.isNaN(host)
          ? format.isNaN(device)
          : Math.abs(Number(format.ordinal(device) - format.ordinal(host))) <= ulps;
        const [x, y] = [operands[index][sample], operands[index][SAMPLES + sample]];
        return close ? [] : [`${call} at ${x}, ${y} is ${format.toNumber(device)}, not ${format.toNumber(host)}`];
      });
      assert.deepEqual(wrong, []);
    });
  }
});
