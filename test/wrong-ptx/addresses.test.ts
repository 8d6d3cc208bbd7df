import assert from 'node:assert/strict';
import { RESERVED_SHARED } from '../../emulator/isa/address-map';
import { entry } from '../support/kernel';
import { Random } from '../support/random';
import { newArenas, SEEDS, SEED } from './arena';

/** The size of the object that is aimed at. Its byte `i` starts as `i + 1`. */
const SIZE = 128;
/** Where in `out` the object is copied at the end. Before it, each lane has 16 bytes for what it loaded. */
const COPY = 512;
/** After the copy comes the object's address. */
const ADDRESS = COPY + SIZE;

/** How a lane's index is made, and the bytes from the object's start to which that leads. */
const INDEXING = {
  signed: { text: 'mad.wide.s32 %rd2, %r3, SCALE, %rd1;', widen: (index: bigint) => BigInt.asIntN(32, index) },
  unsigned: { text: 'mad.wide.u32 %rd2, %r3, SCALE, %rd1;', widen: (index: bigint) => BigInt.asUintN(32, index) },
  converted: {
    text: 'cvt.s64.s32 %rd2, %r3; mul.lo.s64 %rd2, %rd2, SCALE; add.s64 %rd2, %rd1, %rd2;',
    widen: (index: bigint) => BigInt.asIntN(32, index),
  },
};

interface Attempt {
  space: 'global' | 'shared' | 'local' | 'const';
  generic: boolean;
  action: 'ld' | 'st' | 'red';
  bytes: number;
  indexing: keyof typeof INDEXING;
  /** A lane's index is `first + lane * step`, in 32 bits. */
  first: bigint;
  step: bigint;
  scale: bigint;
  /** Added in the instruction, and to the pointer. */
  offset: bigint;
  far: bigint;
  /** Whether the compiler of the kernel can see the value of `first`. */
  known: boolean;
  lanes: number;
  guarded: boolean;
  /** Whether a function makes the access, which may then be compiled into the kernel. */
  called: boolean;
}

function attempt(random: Random): Attempt {
  const space = random.pick(['global', 'global', 'shared', 'shared', 'local', 'local', 'const'] as const);
  const action = random.pick(['ld', 'ld', 'st', 'st', 'red'] as const);
  const bytes = action === 'red' ? 4 : random.pick([1, 2, 4, 4, 4, 8, 16]);
  const generic = random.below(2) === 0 || space === 'const' || (space === 'local' && action === 'red');
  const indexing = random.pick(['signed', 'unsigned', 'converted'] as const);
  const scale = BigInt(random.pick([bytes, bytes, bytes, 1]));
  const edge = random.pick([0n, 0n, 0n, BigInt(SIZE) / scale, 2n ** 31n, 2n ** 32n / scale]);
  const first = edge + BigInt(random.pick([0, 0, -1, 1, -4, -16, -31, -32]));
  const step = random.pick([0n, 1n, 1n, 1n, 1n, -1n, 2n, 2n ** 30n, 2n ** 31n, 2n ** 27n + 1n]);
  const offset = BigInt(random.pick([0, 0, 0, 0, bytes, -bytes, 1, SIZE - bytes, SIZE, 2 ** 31 - 16, -(2 ** 31)]));
  // The last brings the first lane back to the object, so that only the wrapping of others' indices leads them astray.
  const home = -INDEXING[indexing].widen(first) * scale - offset;
  const far = random.pick([0n, 0n, 0n, 0n, 2n ** 32n, -(2n ** 32n), 2n ** 63n, home, home, home]);
  const lanes = random.pick([-1, -1, -1, 0xff, 1, 1 << 31, 0xffff0000, 0x7fffffff, random.word()]);
  const [known, guarded] = [random.below(2) === 0, random.below(2) === 0];
  // The bounds of local memory are those of the frame, to which a call would add its arguments.
  const called = space !== 'local' && random.below(3) === 0;
  return { space, generic, action, bytes, indexing, first, step, scale, offset, far, known, lanes, guarded, called };
}

function kernelFor({ space, generic, action, bytes, ...at }: Attempt): string {
  const initial = Array.from({ length: SIZE }, (_, i) => i + 1);
  const words = [...new Uint32Array(Uint8Array.from(initial).buffer)];
  const declaration = `.${space} .align 16 .b8 object[${SIZE}]`;
  const inModule = space === 'global' || space === 'const';
  const type = bytes > 4 ? `v${bytes / 4}.u32` : `u${8 * bytes}`;
  const data = bytes > 4 ? `{${['%r8', '%r9', '%r10', '%r11'].slice(0, bytes / 4).join()}}` : '%r8';
  const [place, qualifier] = [`[%rd2+${at.offset}]`, generic ? '' : `.${space}`];
  const instruction = {
    ld: `ld${qualifier}.${type} ${data}, ${place};`,
    st: `st${qualifier}.${type} ${place}, ${data};`,
    red: `red${qualifier}.add.u32 ${place}, 1;`,
  }[action];
  const registers = (prefix: string) => [8, 9, 10, 11].map((i) => prefix + i);
  const declared = (prefix: string) => registers(`.reg .b32 ${prefix}`).join();
  const helper = `.func (${declared('%r')}) helper(.reg .b64 %rd2, ${declared('%a')}) {
    ${registers('')
      .map((i) => `mov.b32 %r${i}, %a${i};`)
      .join(' ')} ${instruction} }`;
  const access = at.called ? `call (${registers('%r')}), helper, (%rd2, ${registers('%r')});` : instruction;
  const body = `${inModule ? '' : `${declaration}; ${words.map((word, i) => `st.${space}.u32 [object+${4 * i}], ${word};`).join(' ')}`}
    bar.sync 0; ${generic ? `cvta.${space}.u64` : 'mov.u64'} %rd1, object; add.s64 %rd1, %rd1, ${at.far};
    ${at.known ? 'mov.u32 %r4, 0;' : 'ld.global.u32 %r4, [%out+1020];'} add.u32 %r4, %r4, ${BigInt.asIntN(32, at.first)};
    mad.lo.u32 %r3, %tid.x, ${BigInt.asIntN(32, at.step)}, %r4; ${INDEXING[at.indexing].text.replace('SCALE', `${at.scale}`)}
    ${[8, 9, 10, 11].map((i) => `mov.u32 %r${i}, ${action === 'ld' ? 0 : -1};`).join(' ')}
    and.b32 %r5, %lanemask_eq, ${at.lanes}; setp.ne.u32 %p1, %r5, 0;
    ${at.lanes === -1 ? access : at.guarded ? `@%p1 ${access}` : `@!%p1 bra after; ${access}`}
    after: bar.sync 0; mad.wide.u32 %rd3, %id, 16, %out; st.global.v4.u32 [%rd3], {%r8, %r9, %r10, %r11};
    mov.u64 %rd4, object; mad.wide.u32 %rd4, %id, 4, %rd4; ld.${space}.u32 %r6, [%rd4];
    mad.wide.u32 %rd3, %id, 4, %out; st.global.u32 [%rd3+${COPY}], %r6;
    mov.u64 %rd4, object; st.global.u32 [%out+${ADDRESS}], %rd4;`;
  return `${inModule ? `${declaration} = {${initial.join()}};` : ''} ${helper} ${entry(['out'], body)}`;
}

/** What `out` must hold, and how many lanes must fault: their reads give zeros, and their writes are dropped. */
function model({ space, generic, action, bytes, ...at }: Attempt): {
  out: Uint8Array;
  faults: number;
  starts: number[];
} {
  const out = new Uint8Array(COPY + SIZE).map((_, i) => (i >= COPY ? i - COPY + 1 : action === 'ld' ? 0 : 255));
  const forbidden = (space === 'const' && action !== 'ld') || (space === 'local' && action === 'red');
  const addressBits = !generic && (space === 'shared' || space === 'local') ? 32 : 64;
  const starts = [];
  let faults = 0;
  for (let lane = 0; lane < 32; lane++) {
    if (((at.lanes >>> lane) & 1) === 0) continue;
    const index = INDEXING[at.indexing].widen(at.first + BigInt(lane) * at.step);
    const start = Number(BigInt.asIntN(addressBits, at.far + index * at.scale + at.offset));
    starts.push(start);
    if (forbidden || start < 0 || start + bytes > SIZE || start % bytes !== 0) faults++;
    else if (action === 'ld') out.copyWithin(16 * lane, COPY + start, COPY + start + bytes);
    else if (action === 'red') new Uint32Array(out.buffer)[(COPY + start) / 4]++;
    else {
      // Each lane has local memory of its own, and copies one word of it.
      for (let i = start; i < start + bytes; i++) if (space !== 'local' || i >> 2 === lane) out[COPY + i] = 255;
    }
  }
  return { out, faults, starts };
}

describe('an access near the ends of an object or of 32 bits', () => {
  it('faults in exactly the lanes that miss, and moves only the bytes of the others', () => {
    const arenas = newArenas();
    const random = new Random(`addresses${SEED}`);
    const seen = new Set<string>();
    for (let round = 0; round < 200 * SEEDS; round++) {
      const tried = attempt(random);
      const [text, expected] = [kernelFor(tried), model(tried)];
      const { fault, problem, finished, out } = arenas[round % 4].run(text);
      const context = `round ${round}: ${problem}\n${text}`;
      assert.ok(finished, context);
      // A stray lane can land in the shared memory that every block has for the system, which is no fault.
      const base = new DataView(out.buffer).getUint32(ADDRESS, true) - RESERVED_SHARED.address;
      const isReserved = (start: number) => base + start >= 0 && base + start < RESERVED_SHARED.size;
      if (tried.space === 'shared' && expected.starts.some(isReserved)) continue;
      assert.equal(fault?.count ?? 0, expected.faults, context);
      assert.deepEqual(out.subarray(0, COPY + SIZE), expected.out, context);
      seen.add(`${tried.space} ${expected.faults === 0 ? 'none' : expected.faults === 32 ? 'all' : 'some'}`);
    }
    assert.equal(seen.size, 4 * 3);
    for (const arena of arenas) arena.assertIntact();
  });
});
