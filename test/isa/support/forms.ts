import assert from 'node:assert/strict';
import { assertFinished, entry, loadKernel } from '../../support/kernel';
import { Random } from '../../support/random';
import { formatOf } from './ieee';
import { interpret, tuplesFor, typeOf, widthOf, type Input } from './values';

/** The result (where any NaN stands for every NaN), or a test of it, or `undefined` where it is unspecified. */
export type Expected = bigint | ((actual: bigint) => boolean) | undefined;

/** Code that maps the operands `$a`, `$b`, `$c`, `$d`… to the results `$0`, `$1`…, and what it must compute. */
export interface Form {
  code: string;
  inputs: readonly Input[];
  outputs: readonly string[];
  /** Takes signed operands as signed, and floating-point ones as bits. Integer results are wrapped for it. */
  reference(...operands: bigint[]): Expected | Expected[];
  /** The tuples to try in place of the generated ones. */
  tuples?: bigint[][];
  /** Statements that run once, before the code. */
  setup?: string;
}

/** One way to write a form. A kernel holds them all, because a compiler treats each in its own way. */
interface Variant {
  name: string;
  code: string;
  expected(tuple: bigint[], thread: number): Expected[];
}

const OPERANDS = 'abcdef';
const UNTOUCHED = 0x2b2b2b2b2b2b2b2bn;
/** Full warps, and partial ones. A form runs with one size on a plain device and the other on an inspectable one. */
const BLOCK_SIZES = [64, 19];
/** Variants with a fixed operand need the reference again for each thread, so only some threads are compared. */
const SAMPLE_EVERY = 5;

export function form(opcode: string, output: string, inputs: readonly Input[], reference: Form['reference']): Form {
  return {
    code: `${opcode} $0, ${inputs.map((_, index) => `$${OPERANDS[index]}`).join(', ')};`,
    inputs,
    outputs: [output],
    reference,
  };
}

export function matches(type: string, expected: Expected, actual: bigint): boolean {
  if (typeof expected !== 'bigint') return expected?.(actual) ?? true;
  const format = formatOf(type);
  return format?.isNaN(expected) ? format.isNaN(actual) : BigInt.asUintN(widthOf(type), expected) === actual;
}

const hex = (bits: bigint) => `0x${bits.toString(16)}`;
const registerType = (type: string) => (/^(pred|f32|f64)$/.test(type) ? type : `b${widthOf(type)}`);

/** Predicates and 16-bit floats have no literals. */
function literal(type: string, bits: bigint): string | undefined {
  if (type === 'f32') return `0f${bits.toString(16).padStart(8, '0')}`;
  if (type === 'f64') return `0d${bits.toString(16).padStart(16, '0')}`;
  if (!/^[bsu]\d+$/.test(type)) return undefined;
  return type[0] === 's' ? `${interpret(type, bits)}` : hex(bits);
}

function load(type: string, register: string, address: string): string {
  if (type === 'pred') return `ld.global.u32 %r0, [${address}]; setp.ne.u32 ${register}, %r0, 0;`;
  return `ld.global.${registerType(type)} ${register}, [${address}];`;
}

function store(type: string, register: string, address: string): string {
  if (type === 'pred') return `selp.u32 %r0, 1, 0, ${register}; st.global.u32 [${address}], %r0;`;
  return `st.global.${registerType(type)} [${address}], ${register};`;
}

function variantsOf({ code, inputs, outputs, reference }: Form, tuples: bigint[][], random: Random): Variant[] {
  const types = inputs.map(typeOf);
  const evaluate = (tuple: bigint[]) =>
    [reference(...tuple.map((bits, index) => interpret(types[index], bits)))].flat();
  const results = tuples.map(evaluate);
  const expected = (_: bigint[], thread: number) => results[thread];
  const write = (operands: (string | undefined)[] = []) =>
    code
      .replace(/\$(\d)/g, '%result$1')
      .replace(/\$([a-f])/g, (_, name) => operands[OPERANDS.indexOf(name)] ?? `%${name}`);

  const immediates = (isFixed: (index: number) => boolean): Variant => {
    const fixed = random.pick(tuples);
    const literals = types.map((type, index) => (isFixed(index) ? literal(type, fixed[index]) : undefined));
    const mix = (tuple: bigint[]) => tuple.map((bits, index) => (literals[index] ? fixed[index] : bits));
    return {
      name: write(literals),
      code: write(literals),
      expected: (tuple, thread) => (thread % SAMPLE_EVERY ? [] : evaluate(mix(tuple))),
    };
  };
  const inPlace = (type: string, index: number): Variant[] => {
    if (registerType(type) !== registerType(outputs[0]) || code.indexOf(';') < code.length - 1) return [];
    const copy = `mov.${registerType(type)} %result0, %${OPERANDS[index]};`;
    return [
      {
        name: `in place of operand ${index}`,
        code: copy + write(types.map((_, i) => (i === index ? '%result0' : undefined))),
        expected,
      },
    ];
  };
  const uniform = random.below(tuples.length);
  const uniformLoads = types.map((type, i) => load(type, `%same${i}`, `%in+${8 * (uniform * types.length + i)}`));
  const resets = outputs.map(
    (type, i) =>
      `mov.${type === 'pred' ? type : `b${widthOf(type)}`} %result${i}, ${BigInt.asUintN(widthOf(type), UNTOUCHED)};`,
  );
  return [
    { name: 'registers', code: write(), expected },
    {
      name: 'guarded',
      code: resets.join('') + write().replace(/[^;]+;/g, '@%p0 $&'),
      expected: (_, thread) => (thread % 3 ? results[thread] : outputs.map(() => UNTOUCHED)),
    },
    {
      name: `the same operands in all lanes: ${tuples[uniform].map(hex).join(', ')}`,
      code: uniformLoads.join('') + write(types.map((_, index) => `%same${index}`)),
      expected: () => results[uniform],
    },
    ...types.flatMap(inPlace),
    ...types.map((_, fixed) => immediates((index) => index === fixed)),
    immediates((index) => index > 0),
    immediates(() => true),
  ];
}

/** Each thread reads one tuple and writes the results of all variants, each value in 8 bytes. */
function kernelFor({ inputs, outputs, setup = '' }: Form, variants: Variant[], threads: number): string {
  const types = inputs.map(typeOf);
  const stores = (v: number) =>
    outputs.map((type, i) => store(type, `%result${i}`, `%rd1+${8 * (v * outputs.length + i)}`));
  const statements = [
    ...types.map((type, index) => `.reg .${registerType(type)} %${OPERANDS[index]}, %same${index};`),
    ...outputs.map((type, index) => `.reg .${registerType(type)} %result${index};`),
    `setp.ge.u32 %p0, %id, ${threads}; @%p0 ret;`,
    'rem.u32 %r0, %id, 3; setp.ne.u32 %p0, %r0, 0;',
    `mad.wide.u32 %rd0, %id, ${8 * types.length}, %in;`,
    `mad.wide.u32 %rd1, %id, ${8 * variants.length * outputs.length}, %out;`,
    ...types.map((type, index) => load(type, `%${OPERANDS[index]}`, `%rd0+${8 * index}`)),
    setup,
    ...variants.flatMap((variant, index) => [variant.code, ...stores(index)]),
  ];
  return entry(['in', 'out'], statements.join('\n'));
}

function compare({ outputs }: Form, variants: Variant[], tuples: bigint[][], results: BigUint64Array): void {
  variants.forEach((variant, v) =>
    tuples.forEach((tuple, thread) =>
      variant.expected(tuple, thread).forEach((expected, index) => {
        const actual = results[(thread * variants.length + v) * outputs.length + index];
        if (matches(outputs[index], expected, actual)) return;
        const wanted =
          typeof expected === 'bigint' ? hex(BigInt.asUintN(widthOf(outputs[index]), expected)) : 'allowed';
        assert.fail(
          `on (${tuple.map(hex).join(', ')}) $${index} is ${hex(actual)}, not ${wanted} [thread ${thread}, ${variant.name}]`,
        );
      }),
    ),
  );
}

function check(subject: Form): void {
  const random = new Random(subject.code);
  const tuples = subject.tuples ?? tuplesFor(subject.inputs, random);
  const variants = variantsOf(subject, tuples, random);
  const ptx = kernelFor(subject, variants, tuples.length);
  const buffers = [
    BigUint64Array.from(tuples.flat()),
    new BigUint64Array(tuples.length * variants.length * subject.outputs.length),
  ];
  const inspected = random.pick(BLOCK_SIZES);
  const runs = BLOCK_SIZES.map((block) => {
    const launch = loadKernel(ptx, block === inspected);
    return assertFinished(launch({ buffers, block, grid: Math.ceil(tuples.length / block) }))[1];
  });
  const distinct = runs.filter((run, index) => index === 0 || !Buffer.from(run).equals(Buffer.from(runs[0])));
  for (const run of distinct) compare(subject, variants, tuples, new BigUint64Array(run));
  if (distinct.length === 1) return;
  const [first, other] = distinct.map((run) => new BigUint64Array(run));
  const index = first.findIndex((bits, at) => bits !== other[at]);
  const tuple = tuples[Math.floor(index / (first.length / tuples.length))];
  assert.fail(`on (${tuple.map(hex).join(', ')}) one run gives ${hex(first[index])} and another ${hex(other[index])}`);
}

/** Declares a test that runs each form on edge values and random ones, and lists all the forms that fail. */
export function itComputes(title: string, forms: readonly Form[]): void {
  it(title, () => {
    const failures = forms.flatMap((subject) => {
      try {
        check(subject);
        return [];
      } catch (error) {
        return [`${subject.code} ${(error as Error).message}`];
      }
    });
    if (failures.length > 0) assert.fail(`${failures.length} of ${forms.length} forms fail:\n${failures.join('\n')}`);
  });
}
