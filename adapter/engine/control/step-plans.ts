import type { Step, Warp } from '../../../emulator/index';
import type { CodeFrame, SourceLine } from '../../symbols/index';
import type { Program, StackFrame } from '../inspection/program';

export type StepKind = 'over' | 'in' | 'out';
export type StepUnit = 'line' | 'instruction';

/** The function or inlined copy in which a step began. */
interface Origin {
  readonly instance: object;
  readonly source: SourceLine;
  readonly depth: number;
}

/** Whether a step may end at a pc: in the user's own code, where a breakpoint on that line could stop too. */
export function isLanding(program: Program, pc: number): boolean {
  const { device, symbols, sources } = program;
  const { synthetic, instruction, function: code } = device.locate(pc);
  if (synthetic) return false;
  if (program.ptxLineAt(pc)) return true;
  const source = symbols.framesAt(pc).find((frame) => sources.isOwn(frame.source))?.source;
  if (!source || symbols.inPrologue(pc)) return false;
  const onlyJumps = !instruction.guard && /^bra\b/.test(instruction.opcode);
  return !onlyJumps || (symbols.placesOfLine(code.module, source.path, source.line)?.pcs.includes(pc) ?? false);
}

/** Ends at the lane's next line of the user's own code, however deep. */
export function stepToOwnCode(program: Program, warp: Warp, lane: number): Step {
  return { warp, lane, depth: Infinity, arrived: (pc) => isLanding(program, pc) };
}

/** Ends at the lane's next instruction, in anybody's code. `depth` is that of the frame in which it starts. */
export function planInstructionStep(program: Program, warp: Warp, lane: number, kind: StepKind, depth: number): Step {
  const limit = kind === 'in' ? Infinity : kind === 'out' ? depth - 1 : depth;
  return { warp, lane, depth: limit, arrived: (pc) => pc % 2 === 0 && !program.device.locate(pc).synthetic };
}

/** A step by source line or, where the user is looking at PTX, by instruction. `stack` is the lane's, as shown. */
export function planStep(program: Program, warp: Warp, lane: number, kind: StepKind, stack: StackFrame[]): Step {
  const start = stack.findIndex((frame) => !frame.library);
  const { code } = stack[start] ?? {};
  if (!code) return stepToOwnCode(program, warp, lane);
  const depth = callDepth(stack.slice(start));
  const limit = kind === 'in' ? Infinity : kind === 'out' && !code.inlined ? depth - 1 : depth;
  if (program.ptxLineAt(code.frame.pc) || !code.source) {
    return { warp, lane, depth: limit, arrived: (pc) => isLanding(program, pc) };
  }
  const origin = { instance: code.instance, source: code.source, depth };
  return { warp, lane, depth: limit, arrived: (pc, now) => endsLineStep(program, kind, origin, pc, now) };
}

export function callDepth(stack: readonly StackFrame[]): number {
  return stack.filter((frame) => !frame.code?.inlined).length;
}

function endsLineStep(program: Program, kind: StepKind, origin: Origin, pc: number, depth: number): boolean {
  if (depth > origin.depth) return kind === 'in' && isLanding(program, pc);
  // The caller may be the toolkit's. Run control then goes on from there, with no limit on depth.
  if (depth < origin.depth) return true;
  const frames = program.symbols.framesAt(pc);
  const level = frames.findIndex((frame) => frame.instance === origin.instance);
  if (level < 0) return isLanding(program, pc);
  if (kind === 'out') return false;
  const entered = kind === 'in' && frames.slice(0, level).some((frame) => program.sources.isOwn(frame.source));
  return (entered || isOtherLine(frames[level], origin.source)) && isLanding(program, pc);
}

function isOtherLine({ source }: CodeFrame, origin: SourceLine): boolean {
  return source !== undefined && (source.line !== origin.line || source.path !== origin.path);
}
