import assert from 'node:assert/strict';
import { entry, runKernel } from '../support/kernel';
import { elementOf, elementwise, has } from './support/floats';
import { form, itComputes, type Form } from './support/forms';
import { FORMATS } from './support/ieee';
import { spell } from './support/values';

/** The largest error that the specification allows, or `undefined` where it promises nothing. */
type Bound = (at: { exact: number; ulp: number; operands: number[] }) => number | undefined;

const relative =
  (log2: number): Bound =>
  ({ exact }) =>
    Math.abs(exact) * 2 ** log2;
const ulps =
  (count: number): Bound =>
  ({ ulp }) =>
    count * ulp;
const trigonometric: Bound = ({ operands: [x] }) => {
  if (Math.abs(x) <= 2 * Math.PI) return 2 ** -20.5;
  return Math.abs(x) <= 100 * Math.PI ? 2 ** -14.7 : undefined;
};

/** The host's doubles serve as exact values: their error is far below every bound here. */
function approximation(opcode: string, exactly: (...operands: number[]) => number, bound: Bound): Form {
  const type = opcode.split('.').at(-1)!;
  const format = FORMATS[elementOf(type)];
  const scalar = (...bits: bigint[]) => {
    const operands = bits.map((operand) => format.toNumber(operand));
    const exact = exactly(...operands);
    const nearest = format.fromNumber(exact);
    if (operands.some((x) => x === 0 || !Number.isFinite(x)) || !Number.isFinite(exact)) return nearest;
    const magnitude = format.magnitude(nearest);
    const ulp = format.toNumber(magnitude + 1n) - format.toNumber(magnitude);
    const error = bound({ exact, ulp, operands });
    if (error === undefined) return undefined;
    if (has(opcode, 'ftz') && magnitude < format.smallestNormal) return format.flush(nearest);
    return (actual: bigint) =>
      actual === nearest ||
      Math.abs(format.toNumber(actual) - exact) <= Math.max(error, magnitude < format.smallestNormal ? ulp : 0);
  };
  return form(opcode, type, Array(exactly.length).fill(type), elementwise(opcode, type, scalar));
}

const single = (name: string, exactly: (...operands: number[]) => number, bound: Bound) =>
  spell([name], ['', 'ftz'], ['f32']).map((opcode) => approximation(opcode, exactly, bound));
const inverseRoot = (x: number) => 1 / Math.sqrt(x);
const power = (x: number) => 2 ** x;

function computed(name: string, inputs: Float32Array): Float32Array {
  const ptx = entry(
    ['data'],
    `mad.wide.u32 %rd0, %id, 4, %data; ld.f32 %f0, [%rd0]; ${name}.approx.f32 %f0, %f0; st.f32 [%rd0], %f0;`,
  );
  const block = Math.min(inputs.length, 256);
  return new Float32Array(runKernel({ ptx, buffers: [inputs], block, grid: inputs.length / block })[0]);
}

describe('approximate functions', () => {
  const POINTS = 2 ** 15;
  const SWEEPS: [string, (x: number) => number, (step: number) => number, number][] = [
    ['ex2', power, (t) => 278 * t - 150.1, 2],
    ['lg2', Math.log2, (t) => 0.4 + 2 * t, 4],
    ['lg2', Math.log2, (t) => 2 ** (276 * t - 149), 4],
    ['sin', Math.sin, (t) => 600 * t - 300, 2],
    ['cos', Math.cos, (t) => 600 * t - 300, 2],
    ['tanh', Math.tanh, (t) => 24 * (t - 0.5) ** 3 * 4, 16],
    ['rsqrt', inverseRoot, (t) => 1 + 3 * t, 2],
  ];
  for (const [name, exactly, argument, units] of SWEEPS) {
    it(`${name} is within ${units} units in the last place from ${argument(0)} to ${argument(1)}`, () => {
      const inputs = Float32Array.from({ length: POINTS }, (_, i) => argument(i / POINTS));
      computed(name, inputs).forEach((actual, i) => {
        const exact = exactly(inputs[i]);
        const ulp = 2 ** Math.max(Math.floor(Math.log2(Math.abs(exact))) - 23, -149);
        if (!(Math.abs(actual - exact) <= units * ulp)) assert.fail(`${name}(${inputs[i]}) is ${actual}, not ${exact}`);
      });
    });
  }

  it('are exact where the result is a round number', () => {
    const at = (name: string, ...inputs: number[]) => [...computed(name, Float32Array.from(inputs))];
    assert.deepEqual(at('ex2', 0, 10, -149, 127), [1, 1024, 2 ** -149, 2 ** 127]);
    assert.deepEqual(at('lg2', 1, 1024, 2 ** -149), [0, 10, -149]);
    assert.deepEqual(at('sin', Math.PI / 2, -Math.PI / 2), [1, -1]);
    assert.deepEqual(at('cos', 0, Math.PI), [1, -1]);
    assert.deepEqual(at('tanh', 20, -20), [1, -1]);
  });
});

describe('approximate instructions stay within their error bounds', () => {
  itComputes('rcp, sqrt and rsqrt', [
    ...single('rcp.approx', (x) => 1 / x, ulps(1)),
    ...single('sqrt.approx', Math.sqrt, relative(-23)),
    ...single('rsqrt.approx', inverseRoot, relative(-22.9)),
    approximation('rsqrt.approx.f64', inverseRoot, relative(-50)),
  ]);

  // These read only the upper word of the operand, and write 20 bits of fraction.
  itComputes(
    'the gross f64 approximations',
    [
      approximation('rcp.approx.ftz.f64', (x) => 1 / x, relative(-19)),
      approximation('rsqrt.approx.ftz.f64', inverseRoot, relative(-19)),
    ].map((gross): Form => ({ ...gross, reference: (a) => (FORMATS.f64.isNaN(a) ? undefined : gross.reference(a)) })),
  );

  itComputes('div', [
    ...single('div.full', (a, b) => a / b, ulps(2)),
    ...single('div.approx', (a, b) => a / b, ulps(2)).map((division): Form => {
      const inRange = (b: number) => b >= 2 ** -126 && b <= 2 ** 126;
      return {
        ...division,
        reference: (a, b) => (inRange(Math.abs(FORMATS.f32.toNumber(b))) ? division.reference(a, b) : undefined),
      };
    }),
  ]);

  itComputes('sin and cos', [
    ...single('sin.approx', Math.sin, trigonometric),
    ...single('cos.approx', Math.cos, trigonometric),
  ]);

  itComputes('lg2, ex2 and tanh', [
    ...single('lg2.approx', Math.log2, ({ exact }) => 2 ** -22 * Math.max(1, Math.abs(exact))),
    ...single('ex2.approx', power, ulps(2)),
    approximation('tanh.approx.f32', Math.tanh, relative(-11)),
  ]);

  itComputes('ex2 and tanh on halves', [
    ...spell(['ex2.approx'], ['f16', 'f16x2']).map((opcode) => approximation(opcode, power, relative(-9.9))),
    ...spell(['ex2.approx.ftz'], ['bf16', 'bf16x2']).map((opcode) => approximation(opcode, power, relative(-7))),
    ...spell(['tanh.approx'], ['f16', 'f16x2']).map((opcode) => approximation(opcode, Math.tanh, () => 2 ** -10.987)),
    ...spell(['tanh.approx'], ['bf16', 'bf16x2']).map((opcode) => approximation(opcode, Math.tanh, () => 2 ** -8)),
  ]);
});
