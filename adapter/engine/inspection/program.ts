import type { Allocation, Device, Module, Warp } from '../../../emulator/index';
import type { SourceFrame, SourceLine, Symbols, Viewpoint } from '../../symbols/index';
import type { HostFrame } from '../host/frame';
import { addressOf } from './disassembly';
import type { Sources } from './sources';

/** One entry of a backtrace. It is valid until the program runs again. */
export interface StackFrame {
  readonly name: string;
  readonly source: SourceLine | undefined;
  /** In the toolkit or the system: steps pass through it. */
  readonly library: boolean;
  /** Undefined for a host frame. */
  readonly code: SourceFrame | undefined;
  /** For a host frame that gdb shows. */
  readonly host?: HostFrame;
  /** Of its instruction, as the disassembly counts. Undefined for a host frame. */
  readonly address: number | undefined;
}

/** What is known of an allocation's contents. The runtime API gives only a size. */
interface BufferLabel {
  readonly name: string;
  readonly elementType: string;
}

/** The device code of one run, and the text in which the user sees it. */
export class Program {
  readonly modules: Module[] = [];
  readonly buffers = new WeakMap<Allocation, BufferLabel>();
  /** Set by a stop in the text of a `.ptx` file, and cleared by one in its source. */
  prefersPtx = false;

  constructor(
    readonly device: Device,
    readonly symbols: Symbols,
    readonly sources: Sources,
  ) {}

  /** The line of the `.ptx` file to show for a pc, if the user chose that or the source is not on this machine. */
  ptxLineAt(pc: number, prefersPtx = this.prefersPtx): SourceLine | undefined {
    const { function: code, instruction } = this.device.locate(pc);
    const path = this.sources.ptxFile(code.module);
    if (path === undefined) return undefined;
    const source = this.symbols.lineAt(this.symbols.bodyStart(code));
    const hasSource = source !== undefined && this.sources.exists(source.path);
    if (hasSource && !prefersPtx) return undefined;
    return { path, line: instruction.line, column: instruction.column };
  }

  /** With no frame, or no gdb for a host frame, only the device's own variables and memory are in view. */
  viewpoint(frame?: StackFrame): Viewpoint {
    return frame?.code ?? frame?.host ?? this.symbols.outside(this.modules);
  }

  /** `pc` stands in for the innermost frame's own. */
  stack(warp: Warp, lane: number, pc?: number): StackFrame[] {
    const frames = this.symbols.stack(warp, lane, pc);
    return frames.flatMap((code) => {
      const shown = code.frame === frames[0].frame ? (pc ?? code.frame.pc) : code.frame.pc;
      const ptxLine = this.ptxLineAt(shown);
      if (ptxLine && code.inlined) return [];
      const source = ptxLine ?? code.source;
      const library = !this.sources.isOwn(source);
      const address = addressOf(this.device.locate(shown));
      return [{ name: code.name, source: source && this.sources.spell(source), library, code, address }];
    });
  }
}

/** The frame that the user is taken to be looking at. */
export function leadingFrame(stack: readonly StackFrame[]): StackFrame {
  return stack.find((frame) => !frame.library) ?? stack[0];
}
