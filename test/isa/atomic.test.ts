import assert from 'node:assert/strict';
import { entry, runKernel } from '../support/kernel';
import { elementOf, elementwise, finish } from './support/floats';
import { itComputes, type Expected, type Form } from './support/forms';
import { add, FORMATS } from './support/ieee';
import { product, widthOf } from './support/values';

type Update = (old: bigint, b: bigint, c: bigint) => Expected;

const BITS = ['b32', 'b64'];
const INTEGERS = ['u32', 's32', 'u64', 's64'];
const OPERATIONS: Record<string, [types: string[], update: Update]> = {
  and: [BITS, (old, b) => old & b],
  or: [BITS, (old, b) => old | b],
  xor: [BITS, (old, b) => old ^ b],
  exch: [BITS, (_, b) => b],
  cas: [['b16', ...BITS], (old, b, c) => (old === b ? c : old)],
  add: [['u32', 's32', 'u64'], (old, b) => old + b],
  inc: [['u32'], (old, b) => (old >= b ? 0n : old + 1n)],
  dec: [['u32'], (old, b) => (old === 0n || old > b ? b : old - 1n)],
  min: [INTEGERS, (old, b) => (b < old ? b : old)],
  max: [INTEGERS, (old, b) => (b > old ? b : old)],
};
const PLACES = product(['global', 'shared'], [false, true]).map(([space, generic]) => ({ space, generic }));
type Place = (typeof PLACES)[number];

/** Each type in both spaces, one of them through generic addresses. Which one alternates. */
const placed = (types: string[]) =>
  types.flatMap((type, i) =>
    (['global', 'shared'] as const).map((space, j) => [{ space, generic: (i + j) % 2 === 0 }, type] as const),
  );

/** Leaves the address of a zeroed or scratch array in `%rd8`. */
function cells({ space, generic }: Place): string {
  return `.${space} .align 8 .b64 cells[1024]; ${generic ? `cvta.${space}` : 'mov'}.u64 %rd8, cells;`;
}

/** Each thread puts `$a` in a cell of its own and updates it: `$0` is what the cell then holds. */
function forms(place: Place, operation: string, type: string, update: Update): Form[] {
  const space = place.generic ? '' : `.${place.space}`;
  const cell = `${space}.b${widthOf(type)}`;
  const operands = operation === 'cas' ? '$b, $c' : '$b';
  const around = (statement: string) => `st${cell} [%rd8], $a; ${statement} [%rd8], ${operands}; ld${cell} $0, [%rd8];`;
  const common = {
    setup: `${cells(place)} mad.wide.u32 %rd8, %id, 8, %rd8;`,
    inputs: Array(operation === 'cas' ? 3 : 2).fill(type),
  };
  const atom: Form = {
    ...common,
    code: around(`atom${space}.${operation}.${type} $1,`),
    outputs: [type, type],
    reference: (a, b, c) => [update(a, b, c), a],
  };
  const red: Form = { ...common, code: around(`red${space}.${operation}.${type}`), outputs: [type], reference: update };
  return ['exch', 'cas'].includes(operation) ? [atom] : [atom, red];
}

describe('atom and red', () => {
  for (const [operation, [types, update]] of Object.entries(OPERATIONS)) {
    itComputes(
      operation,
      placed(types).flatMap(([place, type]) => forms(place, operation, type, update)),
    );
  }

  itComputes(
    'add on floats, where f32 flushes subnormals in global memory alone',
    placed(['f32', 'f32', 'f64', 'f16', 'f16x2', 'bf16', 'bf16x2']).flatMap(([place, type]) => {
      const format = FORMATS[elementOf(type)];
      const like = type === 'f32' && place.space === 'global' ? 'add.ftz' : 'add';
      const sum = elementwise(like, type, (a, b) =>
        finish(like, format, add(format.decode(a), format.decode(b), 'rn')),
      );
      return forms(place, /16/.test(type) ? 'add.noftz' : 'add', type, (old, b) => sum(old, b));
    }),
  );

  const THREADS = 83;
  /** Thread `i` offers `i + 1` to cell `i % count`. Gives what each got back, and what its cell holds in the end. */
  function contend(place: Place, count: number, statement: string): { old: number; last: number }[] {
    const space = place.generic ? '' : `.${place.space}`;
    const ptx = entry(
      ['out'],
      `${cells(place)}
      rem.u32 %r3, %id, ${count}; mad.wide.u32 %rd8, %r3, 4, %rd8; add.u32 %r4, %id, 1;
      st${space}.u32 [%rd8], 0; bar.sync 0;
      ${statement.replace('SPACE', space)}
      bar.sync 0; ld${space}.u32 %r6, [%rd8];
      mad.wide.u32 %rd0, %id, 8, %out; st.global.v2.u32 [%rd0], {%r5, %r6};`,
    );
    const out = new Uint32Array(runKernel({ ptx, buffers: [new Uint32Array(2 * THREADS)], block: THREADS })[0]);
    return Array.from({ length: THREADS }, (_, thread) => ({ old: out[2 * thread], last: out[2 * thread + 1] }));
  }

  const CONTESTS: [statement: string, update: (old: number, offer: number) => number][] = [
    ['atom.relaxed.gpuSPACE.add.u32 %r5, [%rd8], %r4;', (old, offer) => old + offer],
    ['atom.acq_rel.ctaSPACE.exch.b32 %r5, [%rd8], %r4;', (_, offer) => offer],
    ['atom.sysSPACE.cas.b32 %r5, [%rd8], 0, %r4;', (old, offer) => old || offer],
  ];
  for (const [statement, update] of CONTESTS) {
    it(`${statement.replace('SPACE', '').split(' ')[0]} by many threads on one cell acts in some serial order`, () => {
      for (const [place, count] of product(PLACES, [1, 3, 5])) {
        const threads = contend(place, count, statement).map((result, index) => ({ ...result, index }));
        for (let cell = 0; cell < count; cell++) {
          const waiting = new Set(threads.filter(({ index }) => index % count === cell));
          let value = 0;
          while (waiting.size > 0) {
            const next = [...waiting].find(({ old }) => old === value);
            assert.ok(next, `no thread saw ${value} in ${place.space} cell ${cell}`);
            waiting.delete(next);
            value = update(value, next.index + 1);
          }
          assert.equal(threads[cell].last, value);
        }
      }
    });
  }
});
