import type { Random } from '../support/random';

/** A basic block mixes a number into the thread's value, and then leaves in one of these ways. */
type Exit =
  | { kind: 'branch'; bit: number; target: number }
  | { kind: 'table'; targets: number[] }
  | { kind: 'call'; callee: number; bit: number | undefined; indirect: boolean }
  | { kind: 'return' | 'exit'; bit: number }
  | { kind: 'ticket' };

export type Program = { salt: number; exit: Exit }[][];

/** Each thread may take this many jumps. After that it falls through, so every program ends. */
const JUMPS = 40;

/** Functions of arbitrary jumps, irreducible loops among them. A function calls only later ones. */
export function randomProgram(random: Random): Program {
  const count = 1 + random.below(3);
  return Array.from({ length: count }, (_, own) => {
    const length = 2 + random.below(9);
    const exit = (): Exit => {
      const [choice, bit] = [random.below(12), random.below(12)];
      if (choice < 6) return { kind: 'branch', bit, target: random.below(length) };
      if (choice < 7) return { kind: 'table', targets: [0, 1, 2, 3].map(() => random.below(length)) };
      if (choice < 8) return { kind: random.below(3) ? 'return' : 'exit', bit };
      if (choice < 9 || own === count - 1) return { kind: 'ticket' };
      const callee = own + 1 + random.below(count - own - 1);
      return { kind: 'call', callee, bit: random.below(2) ? bit : undefined, indirect: random.below(3) === 0 };
    };
    return Array.from({ length }, () => ({ salt: random.word(), exit: exit() }));
  });
}

const mix = (value: number, salt: number) => Math.imul(value ^ (value >>> 13), 0x01000193) ^ salt;

/** What one thread leaves in its cell, computed with no notion of a warp. */
export function evaluate(program: Program, thread: number): number {
  let [value, jumps, exited] = [thread, JUMPS, false];
  const run = (blocks: Program[number]) => {
    for (let at = 0; at < blocks.length && !exited; at++) {
      const { salt, exit } = blocks[at];
      value = mix(value, salt);
      const holds = !('bit' in exit) || exit.bit === undefined || ((value >>> exit.bit) & 1) === 1;
      if (exit.kind === 'branch' && holds && jumps-- > 0) at = exit.target - 1;
      else if (exit.kind === 'table' && jumps-- > 0) at = exit.targets[value & 3] - 1;
      else if (exit.kind === 'call' && holds) run(program[exit.callee]);
      else if (exit.kind === 'return' && holds) return;
      else if (exit.kind === 'exit' && holds) exited = true;
    }
  };
  run(program[0]);
  return value;
}

function exitText(exit: Exit, at: number): string {
  const test = 'bit' in exit && exit.bit !== undefined;
  const condition = test ? `and.b32 %t, %v, ${1 << exit.bit!}; setp.ne.u32 %p, %t, 0;` : 'setp.eq.u32 %p, 0, 0;';
  const spend = `${condition} @%p sub.s32 %j, %j, 1; setp.ge.and.s32 %p, %j, 0, %p;`;
  switch (exit.kind) {
    case 'branch':
      return `${spend} @%p bra B${exit.target};`;
    case 'table':
      return `${spend} and.b32 %t, %v, 3; T${at}: .branchtargets ${exit.targets.map((t) => `B${t}`)}; @%p brx.idx %t, T${at};`;
    case 'call':
      return exit.indirect
        ? `${condition} P${at}: .callprototype (.reg .b32 _, .reg .b32 _) _ (.reg .b32 _, .reg .b32 _, .reg .b64 _);
           mov.u64 %f, f${exit.callee}; @%p call (%v, %j), %f, (%v, %j, %cell), P${at};`
        : `${condition} @%p call (%v, %j), f${exit.callee}, (%v, %j, %cell);`;
    case 'ticket':
      return 'atom.global.add.u32 %t, [tickets], 1; st.global.u32 [%cell+4], %t;';
    default:
      return `${condition} @%p ${exit.kind === 'exit' ? 'exit' : 'ret'};`;
  }
}

/** Each thread has two words of the buffer: its value, and its last ticket, which shows the order of threads. */
export function toPtx(program: Program): string {
  const functions = program.map(
    (blocks, i) => `.func (.reg .b32 %v, .reg .b32 %j) f${i}(.reg .b32 %v0, .reg .b32 %j0, .reg .b64 %cell) {
      .reg .b32 %t; .reg .b64 %f; .reg .pred %p;
      mov.b32 %v, %v0; mov.b32 %j, %j0;
      ${blocks
        .map(
          ({ salt, exit }, at) => `B${at}: shr.u32 %t, %v, 13; xor.b32 %t, %t, %v; mul.lo.u32 %t, %t, 0x01000193;
            xor.b32 %v, %t, ${salt}; st.global.u32 [%cell], %v;
            ${exitText(exit, at)}`,
        )
        .join('\n')}
    }`,
  );
  return `.global .u32 tickets;
    ${functions.reverse().join('\n')}
    .entry test(.param .u64 out) {
      .reg .b32 %r<4>; .reg .b64 %cell;
      mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %r0, %r0, %r1, %r2;
      ld.param.u64 %cell, [out]; mad.wide.u32 %cell, %r0, 8, %cell;
      call (%r1, %r2), f0, (%r0, ${JUMPS}, %cell);
    }`;
}
