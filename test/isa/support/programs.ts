import type { Random } from '../../support/random';

/** What one call of one thread holds. */
export interface State {
  registers: number[];
  slots: number[];
}

/** A piece of a random program, as PTX and as the function that it must be equal to. */
export interface Piece {
  ptx: string;
  run(state: State): 'break' | 'continue' | 'return' | void;
}

interface Value {
  ptx: string;
  get(state: State): number;
}

/** Variables are `%v0`…, and the words of `stack`, which `%SP` points to as it does in a debug build. */
export const VARIABLES = 4;
export const DECLARATIONS = `.local .align 4 .b8 stack[${4 * VARIABLES}]; .reg .b64 %SP, %SPL, %at; .reg .b32 %v<${VARIABLES}>, %t; .reg .pred %q;
  mov.u64 %SPL, stack; cvta.local.u64 %SP, %SPL;
  ${Array.from({ length: VARIABLES }, (_, index) => `st.u32 [%SP+${4 * index}], ${index};`).join(' ')}`;
export const freshSlots = () => Array.from({ length: VARIABLES }, (_, index) => index);

const OPERATIONS: [string, (a: number, b: number) => number][] = [
  ['add.s32', (a, b) => a + b],
  ['sub.s32', (a, b) => a - b],
  ['mul.lo.s32', Math.imul],
  ['xor.b32', (a, b) => a ^ b],
  ['max.s32', Math.max],
];

/** Writes structured programs whose branches, loop counts and stack addresses depend on the data. */
export class ProgramWriter {
  private names = 0;

  /** `callee` is the meaning of the function `callee`, if the program may call it. */
  constructor(
    private readonly random: Random,
    private readonly callee?: (argument: number) => number,
  ) {}

  /** `loop` is the label prefix of the innermost loop. A program that leaves early jumps to `RETURN`. */
  sequence(depth: number, loop?: string): Piece {
    const pieces = Array.from({ length: 2 + this.random.below(4) }, () => this.statement(depth, loop));
    return {
      ptx: pieces.map(({ ptx }) => ptx).join('\n'),
      run(state) {
        for (const piece of pieces) {
          const jump = piece.run(state);
          if (jump) return jump;
        }
      },
    };
  }

  private statement(depth: number, loop?: string): Piece {
    const choices = [
      () => this.arithmetic(),
      () => this.arithmetic(),
      () => this.guarded(),
      () => this.stackAccess(),
      () => this.stackAccess(),
    ];
    if (depth > 0)
      choices.push(
        () => this.branch(depth, loop),
        () => this.branch(depth, loop),
        () => this.loop(depth),
      );
    if (loop) choices.push(() => this.jump(loop));
    if (this.callee) choices.push(() => this.call());
    return this.random.pick(choices)();
  }

  private variable(): Value & { index: number } {
    const index = this.random.below(VARIABLES);
    return { index, ptx: `%v${index}`, get: ({ registers }) => registers[index] };
  }

  private value(): Value {
    const constant = this.random.below(100) - 20;
    return this.random.below(3) ? this.variable() : { ptx: `${constant}`, get: () => constant };
  }

  /** Sets `%q`. */
  private condition(): Value {
    const [a, mask] = [this.variable(), this.random.pick([1, 2, 5, 12])];
    return {
      ptx: `and.b32 %t, ${a.ptx}, ${mask}; setp.eq.s32 %q, %t, 0;`,
      get: (state) => Number((a.get(state) & mask) === 0),
    };
  }

  private arithmetic(): Piece {
    const [[opcode, apply], to, a, b] = [this.random.pick(OPERATIONS), this.variable(), this.value(), this.value()];
    return {
      ptx: `${opcode} ${to.ptx}, ${a.ptx}, ${b.ptx};`,
      run: (state) => void (state.registers[to.index] = apply(a.get(state), b.get(state)) | 0),
    };
  }

  private guarded(): Piece {
    const [test, { ptx, run }] = [this.condition(), this.arithmetic()];
    return { ptx: `${test.ptx} @%q ${ptx}`, run: (state) => (test.get(state) ? run(state) : undefined) };
  }

  private stackAccess(): Piece {
    const [data, selector, fixed] = [this.variable(), this.variable(), this.random.below(VARIABLES)];
    const indexed = this.random.below(4) === 0;
    const setup = indexed ? `and.b32 %t, ${selector.ptx}, ${VARIABLES - 1}; mad.wide.u32 %at, %t, 4, %SP;` : '';
    const address = indexed ? '[%at]' : `[%SP+${4 * fixed}]`;
    const slot = (state: State) => (indexed ? selector.get(state) & (VARIABLES - 1) : fixed);
    if (this.random.below(2))
      return {
        ptx: `${setup} st.u32 ${address}, ${data.ptx};`,
        run: (state) => void (state.slots[slot(state)] = data.get(state)),
      };
    return {
      ptx: `${setup} ld.u32 ${data.ptx}, ${address};`,
      run: (state) => void (state.registers[data.index] = state.slots[slot(state)]),
    };
  }

  private call(): Piece {
    const [to, from] = [this.variable(), this.variable()];
    return {
      ptx: `{ .param .b32 given; .param .b32 got; st.param.b32 [given], ${from.ptx}; call (got), callee, (given); ld.param.b32 ${to.ptx}, [got]; }`,
      run: (state) => void (state.registers[to.index] = this.callee!(from.get(state))),
    };
  }

  private jump(loop: string): Piece {
    const [test, kind] = [
      this.condition(),
      this.random.pick(['break', 'break', 'continue', 'continue', 'return'] as const),
    ];
    return {
      ptx: `${test.ptx} @%q bra ${kind === 'return' ? 'RETURN' : `${loop}_${kind}`};`,
      run: (state) => (test.get(state) ? kind : undefined),
    };
  }

  private branch(depth: number, loop?: string): Piece {
    const [name, test, yes, no] = [
      `if${this.names++}`,
      this.condition(),
      this.sequence(depth - 1, loop),
      this.sequence(depth - 1, loop),
    ];
    return {
      ptx: `${test.ptx} @!%q bra ${name}_else;\n${yes.ptx}\nbra ${name}_end;\n${name}_else:\n${no.ptx}\n${name}_end:`,
      run: (state) => (test.get(state) ? yes : no).run(state),
    };
  }

  private loop(depth: number): Piece {
    const [name, count] = [`loop${this.names++}`, this.value()];
    const body = this.sequence(depth - 1, name);
    return {
      ptx: `.reg .b32 %${name}; and.b32 %${name}, ${count.ptx}, 3;
        ${name}_continue: sub.s32 %${name}, %${name}, 1; setp.lt.s32 %q, %${name}, 0; @%q bra ${name}_break;
        ${body.ptx}\nbra ${name}_continue;\n${name}_break:`,
      run(state) {
        for (let left = count.get(state) & 3; left > 0; left--) {
          const jump = body.run(state);
          if (jump === 'return') return jump;
          if (jump === 'break') break;
        }
      },
    };
  }
}
