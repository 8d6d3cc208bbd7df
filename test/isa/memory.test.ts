import assert from 'node:assert/strict';
import { assertFinished, entry, loadKernel, runKernel, tryKernel } from '../support/kernel';
import { Random } from '../support/random';
import { interpret, product, widthOf } from './support/values';

/** An access: `count` elements of `type`, each in a register of `register` bits. */
interface Shape {
  type: string;
  count: number;
  register: number;
}

const THREADS = 39;
const LARGEST = 16;
const SIZE = THREADS * LARGEST;
const random = new Random('memory');
const randomBytes = () => Buffer.from(Array.from({ length: SIZE }, () => random.below(256)));
const [BEFORE, AFTER] = [randomBytes(), randomBytes()];

const SHAPES: Shape[] = [
  ...product(['u8', 's8'], [1], [16, 64]),
  ...product(['u16', 's16'], [1], [32]),
  ...product(['u32', 's32', 'b64'], [1], [64]),
  ...product(['s8'], [2, 4], [32]),
  ...product(['b16'], [1, 2, 4], [16]),
  ...product(['f32'], [1, 2, 4], [32]),
  ...product(['f64'], [2], [64]),
].map(([type, count, register]) => ({ type, count, register }));

/** Which slot each thread takes. `fixed` is written in the instruction, so a compiler knows the address. */
const PATTERNS = {
  consecutive: (thread: number) => thread,
  scattered: (thread: number) => (thread * 7 + 3) % THREADS,
  same: () => 5,
  fixed: () => 3,
};

function elements(bytes: Buffer, { type, count }: Shape, slot: number): bigint[] {
  const size = widthOf(type) / 8;
  const element = (start: number) =>
    bytes.subarray(start, start + size).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return Array.from({ length: count }, (_, index) => element((slot * count + index) * size));
}

const arraysIn = (space: string) => (space === 'local' ? THREADS : 1);

/** Threads in which `%p1` is set leave it to others. */
function copyLoop(label: string, from: [space: string, base: string], to: [space: string, base: string]): string {
  return `@%p1 bra ${label}_END; mov.u64 %rd2, 0; ${label}: add.u64 %rd3, ${from[1]}, %rd2; ld.${from[0]}.b32 %r3, [%rd3];
    add.u64 %rd3, ${to[1]}, %rd2; st.${to[0]}.b32 [%rd3], %r3;
    add.u64 %rd2, %rd2, 4; setp.lt.u64 %p0, %rd2, ${SIZE}; @%p0 bra ${label}; ${label}_END:`;
}

/** Fills an array, loads from each thread's slot, stores to it, and copies out each array that there is. */
function kernel(space: string, generic: boolean, { type, count, register }: Shape, fixed: boolean): string {
  const size = (count * widthOf(type)) / 8;
  const access = `${generic ? '' : `.${space}`}${count > 1 ? `.v${count}` : ''}.${type}`;
  const values = Array.from({ length: count }, (_, index) => `%v${index}`);
  const operand = count > 1 ? `{${values}}` : values[0];
  const address = fixed ? `[${generic ? '%rd5' : 'array'}+${PATTERNS.fixed() * size}]` : '[%rd6]';
  const writable = (statements: string) => (space === 'const' ? '' : `${statements} bar.sync 0;`);
  const declaration = `.${space} .align 16 .b8 array[${SIZE}]${space === 'const' ? ` = {${[...BEFORE]}}` : ''};`;
  return (
    (space === 'local' ? '' : declaration) +
    entry(
      ['before', 'slots', 'stored', 'loaded', 'after'],
      `
    ${space === 'local' ? declaration : ''} .reg .b${register} %v<4>;
    mov.u64 %rd4, array; ${generic ? `cvta.${space}` : 'mov'}.u64 %rd5, %rd4;
    setp.ge.u32 %p1, %id, ${arraysIn(space)};
    ${writable(copyLoop('FILL', ['global', '%before'], [space, '%rd4']))}
    mad.wide.u32 %rd0, %id, 4, %slots; ld.global.u32 %r4, [%rd0]; mad.wide.u32 %rd6, %r4, ${size}, %rd5;
    ld${access} ${operand}, ${address}; bar.sync 0;
    mad.wide.u32 %rd0, %id, 32, %loaded; mad.wide.u32 %rd1, %id, 32, %stored;
    ${values.map((value, i) => `st.global.b${register} [%rd0+${8 * i}], ${value}; ld.global.b${register} ${value}, [%rd1+${8 * i}];`).join('')}
    ${writable(`st${access} ${address}, ${operand};`)}
    mad.wide.u32 %rd0, %id, ${SIZE}, %after; ${copyLoop('SAVE', [space, '%rd4'], ['global', '%rd0'])}`,
    )
  );
}

function checkAccess(
  launch: ReturnType<typeof loadKernel>,
  space: string,
  shape: Shape,
  slotOf: (thread: number) => number,
  name: string,
): void {
  const slots = Array.from({ length: THREADS }, (_, thread) => slotOf(thread));
  const [width, size] = [widthOf(shape.type), (shape.count * widthOf(shape.type)) / 8];
  const table = (row: (slot: number) => bigint[]) =>
    BigUint64Array.from(slots.flatMap((slot) => [...row(slot), 0n, 0n, 0n].slice(0, 4)));
  // Bits of the register above the type must not reach memory.
  const stored = table((slot) =>
    elements(AFTER, shape, slot).map((value) => value | (0x5a5a5a5a5a5a5an << BigInt(width))),
  );
  const buffers = [
    BEFORE,
    Uint32Array.from(slots),
    stored,
    new BigUint64Array(4 * THREADS),
    new Uint8Array(SIZE * arraysIn(space)),
  ];
  const [, , , loaded, after] = assertFinished(launch({ buffers, block: THREADS }));

  const extend = (value: bigint) => BigInt.asUintN(shape.register, interpret(shape.type, value));
  assert.deepEqual(
    new BigUint64Array(loaded),
    table((slot) => elements(BEFORE, shape, slot).map(extend)),
    `load of ${name}`,
  );
  slots.slice(0, arraysIn(space)).forEach((own, thread) => {
    const expected = Buffer.from(BEFORE);
    for (const slot of { const: [], local: [own] }[space] ?? slots)
      AFTER.copy(expected, slot * size, slot * size, (slot + 1) * size);
    assert.ok(
      expected.equals(Buffer.from(after, thread * SIZE, SIZE)),
      `store of ${name}, as thread ${thread} sees it`,
    );
  });
}

describe('ld and st', () => {
  for (const [space, generic] of product(['global', 'shared', 'local', 'const'], [false, true])) {
    it(`of every width in .${space}${generic ? ', through generic addresses' : ''}`, () => {
      for (const [shape, fixed] of product(SHAPES, [false, true])) {
        // Each shape meets both kinds of device, and each kind of address meets both across the shapes.
        const inspectable = fixed === (SHAPES.indexOf(shape) % 2 === Number(generic));
        const launch = loadKernel(kernel(space, generic, shape, fixed), inspectable);
        for (const [pattern, slotOf] of Object.entries(PATTERNS)) {
          if ((pattern === 'fixed') === fixed)
            checkAccess(launch, space, shape, slotOf, JSON.stringify({ ...shape, pattern, inspectable }));
        }
      }
    });
  }

  it('carry a structure to a function and back in .param', () => {
    const ptx =
      `.func (.param .align 16 .b8 result[16]) rearrange(.param .align 16 .b8 given[16]) {
        .reg .b16 %h<4>; .reg .b32 %r<2>; .reg .b64 %rd0;
        ld.param.v4.u8 {%h0, %h1, %h2, %h3}, [given]; ld.param.v2.u16 {%r0, %r1}, [given+4]; ld.param.b64 %rd0, [given+8];
        st.param.b64 [result], %rd0; st.param.v2.b16 [result+8], {%r1, %r0}; st.param.v4.b8 [result+12], {%h3, %h2, %h1, %h0};
        ret;
      }` +
      entry(
        ['data'],
        `mad.wide.u32 %rd0, %id, 16, %data; ld.global.v4.b32 {%r0, %r1, %r2, %r3}, [%rd0];
        { .param .align 16 .b8 given[16]; .param .align 16 .b8 result[16];
          st.param.v4.b32 [given], {%r0, %r1, %r2, %r3}; call.uni (result), rearrange, (given);
          ld.param.v2.b64 {%rd1, %rd2}, [result]; }
        st.global.v2.b64 [%rd0], {%rd1, %rd2};`,
      );
    const order = [8, 9, 10, 11, 12, 13, 14, 15, 6, 7, 4, 5, 3, 2, 1, 0];
    const [data] = runKernel({ ptx, buffers: [BEFORE], block: THREADS });
    assert.deepEqual(
      Buffer.from(data),
      BEFORE.map((_, index) => BEFORE[index - (index % 16) + order[index % 16]]),
    );
  });

  for (const [kind, offset] of [
    ['invalid-access', 64],
    ['invalid-access', -4],
    ['misaligned-access', 2],
  ] as const) {
    it(`report ${kind} at offset ${offset} of 64 bytes, in the one lane that goes there`, () => {
      for (const [space, access] of product(
        ['global', 'shared'],
        ['ld.u32 %r3, [%rd0]', 'st.u32 [%rd0], 1', 'atom.add.u32 %r3, [%rd0], 1'],
      )) {
        const ptx = entry(
          [],
          `.${space} .align 4 .b8 array[64]; cvta.${space}.u64 %rd0, array;
          setp.eq.u32 %p0, %id, 21; @%p0 add.s64 %rd0, %rd0, ${offset}; ${access};`,
        );
        const { outcome } = tryKernel({ ptx, buffers: [] });
        assert.ok(outcome.kind === 'fault', `${access} in .${space} ended as '${outcome.kind}'`);
        assert.deepEqual([outcome.fault.kind, outcome.fault.lane], [kind, 21]);
      }
    });
  }
});
