import { OBJECTS } from './objects';

export const THREADS = 128;
/** How often a round of the loop has the statements, each time with registers of their own. */
export const COPIES = 8;

/**
 * `$f0` stands for a result of the kind `f`, and `$f1` to `$f4` for sources. Each kind has its type, and the statements
 * that make an ordinary value of it in `$` from random bits in `%bits` and a float between 1 and 2 in `%value`.
 */
const KINDS: Readonly<Record<string, readonly [string, string]>> = {
  p: ['pred', 'setp.lt.s32 $, %bits, 0;'],
  n: ['b32', 'shr.u32 $, %bits, 27;'],
  r: ['b32', 'mov.b32 $, %bits;'],
  l: ['b64', 'mul.wide.u32 $, %bits, %bits;'],
  h: ['b16', 'cvt.rn.f16.f32 $, %value;'],
  g: ['b16', 'neg.f32 %value, %value; cvt.rn.f16.f32 $, %value;'],
  x: ['b32', 'cvt.rn.f16x2.f32 $, %value, %value;'],
  f: ['f32', 'mov.f32 $, %value;'],
  d: ['f64', 'cvt.f64.f32 $, %value; sqrt.rn.f64 $, $;'],
};

const NEXT_VALUE = `mad.lo.u32 %bits, %bits, 1664525, 1013904223;
  shr.u32 %value, %bits, 9; or.b32 %value, %value, 0x3f800000;`;
const FORMAT = [...Buffer.from('thread %10d: %8.3f\n\0')];

/** Makes a result count as used. The guard never holds. */
function keep(register: string, type: string): string {
  return type === 'pred' ? `@${register} bra END;` : `@%never st.global.${type} [%own16], ${register};`;
}

/** A kernel that runs statements in a loop. Their sources differ in every lane and come from registers. */
export function kernelFor(code: string): string {
  const copies = Array.from({ length: COPIES }, (_, copy) => code.replace(/\$([a-z]\d)/g, `%$1_${copy}`));
  const registers = [...new Set(copies.join().match(/%([a-z]\d_\d|m\d)/g))].map((name) => {
    const [type, make] = KINDS[name[1]] ?? KINDS.x;
    return { name, type, setup: `.reg .${type} ${name}; ${NEXT_VALUE} ${make.replaceAll('$', name)}` };
  });
  const names = ['data', ...Object.keys(OBJECTS)];
  return `.version 8.5
    .target sm_90
    .address_size 64
    .extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
    .extern .func (.param .b64 block) malloc(.param .b64 size);
    .extern .func free(.param .b64 block);
    .global .b8 format[${FORMAT.length}] = {${FORMAT.join()}};
    .func (.reg .b32 %out) identity(.reg .b32 %in) { mov.b32 %out, %in; ret; }
    .visible .entry timed(.param .u64 rounds, ${names.map((name) => `.param .u64 p_${name}`).join()}) {
      .shared .align 16 .b8 cells[${16 * THREADS}];
      .shared .align 8 .b64 barrier;
      .reg .pred %again, %never;
      .reg .b32 %id, %bits, %value, %left, %column, %shared4, %shared16;
      .reg .b64 %own4, %own16, %tile, %format, %function;
      signature: .callprototype (.reg .b32 _) _ (.reg .b32 _);
      ${names.map((name) => `.reg .b64 %${name}; ld.param.u64 %${name}, [p_${name}];`).join('\n')}
      mov.u32 %id, %tid.x; shl.b32 %column, %id, 2;
      mad.wide.u32 %own4, %id, 4, %data; mad.wide.u32 %own16, %id, 16, %data;
      and.b32 %bits, %id, -32; mad.wide.u32 %tile, %bits, 32, %data;
      mov.u32 %shared4, cells; mad.lo.u32 %shared16, %id, 16, %shared4; add.u32 %shared4, %shared4, %column;
      cvta.global.u64 %format, format; mov.u64 %function, identity;
      st.shared.v4.u32 [%shared16], {0, 0, 0, 0};
      setp.eq.u32 %again, %id, 0; @%again mbarrier.init.shared.b64 [barrier], 1000000;
      mul.lo.u32 %bits, %id, 2654435761;
      ${registers.map(({ setup }) => setup).join('\n')}
      ld.param.u32 %left, [rounds]; setp.eq.u32 %never, %left, 0;
      bar.sync 0;
    ROUND:
      ${copies.join('\n')}
      sub.u32 %left, %left, 1; setp.ne.u32 %again, %left, 0; @%again bra ROUND;
      ${registers.flatMap(({ name, type }) => (/0_|m/.test(name) ? keep(name, type) : [])).join('\n')}
    END:
      ret;
    }`;
}
