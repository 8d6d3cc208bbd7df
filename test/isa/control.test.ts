import assert from 'node:assert/strict';
import { entry, runKernel } from '../support/kernel';
import { Random } from '../support/random';
import { DECLARATIONS, freshSlots, ProgramWriter, VARIABLES, type Piece } from './support/programs';

const PROGRAMS = 40;
const [BLOCKS, BLOCK] = [2, 45];

/** Ends a program by mixing all its variables into `%t`. */
const DIGEST = `RETURN: mov.b32 %t, 0; ${Array.from(
  { length: VARIABLES },
  (_, i) => `mad.lo.s32 %t, %t, 31, %v${i}; ld.u32 %v${i}, [%SP+${4 * i}]; mad.lo.s32 %t, %t, 31, %v${i};`,
).join(' ')}`;

function evaluate(program: Piece, registers: number[]): number {
  const slots = freshSlots();
  program.run({ registers, slots });
  return registers
    .flatMap((value, i) => [value, slots[i]])
    .reduce((digest, value) => (Math.imul(digest, 31) + value) | 0, 0);
}

describe('registers and stack slots under divergence', () => {
  it('give each thread of a random program the result that it has alone', () => {
    for (let seed = 0; seed < PROGRAMS; seed++) {
      const random = new Random(`program ${seed}`);
      const inner = new ProgramWriter(random).sequence(2);
      const outer = new ProgramWriter(random, (argument) => evaluate(inner, [argument, argument, 6, 7])).sequence(3);
      // Variables start out different in each lane, the same in a block, and constant.
      const ptx = `.func (.param .b32 result) callee(.param .b32 argument) {
          ${DECLARATIONS} ld.param.b32 %v0, [argument]; mov.b32 %v1, %v0; mov.b32 %v2, 6; mov.b32 %v3, 7;
          ${inner.ptx}\n${DIGEST} st.param.b32 [result], %t; ret;
        }
        ${entry(
          ['out'],
          `${DECLARATIONS} mov.b32 %v0, %id; mov.b32 %v1, %tid.x; mov.b32 %v2, %ctaid.x; mov.b32 %v3, 3;
          ${outer.ptx}\n${DIGEST} mad.wide.u32 %rd0, %id, 4, %out; st.global.b32 [%rd0], %t;`,
        )}`;
      const expected = new Int32Array(BLOCKS * BLOCK).map((_, id) =>
        evaluate(outer, [id, id % BLOCK, Math.floor(id / BLOCK), 3]),
      );
      const [out] = runKernel({ ptx, buffers: [new Int32Array(expected.length)], grid: BLOCKS, block: BLOCK });
      assert.deepEqual(new Int32Array(out), expected, `program ${seed} is wrong:\n${ptx}`);
    }
  });
});
