import { CONTROL, Jump, Local, Operation, type Code, type Label } from './code';

/** More than one instruction takes, apart from the labels of a table. */
const SLACK = 64;

/** Writes into one buffer that every function reuses: a debug build of a library makes megabytes of code. */
class Encoder {
  private bytes = new Uint8Array(2 ** 16);
  private length = 0;
  private depth = 0;
  private readonly depths = new Map<Label, number>();

  encode(locals: readonly number[], body: Code): Uint8Array {
    this.length = this.depth = 0;
    this.reserve(locals.length);
    this.raw(locals);
    this.visit(body);
    this.raw([CONTROL.end]);
    this.depths.clear();
    return this.bytes.subarray(0, this.length);
  }

  private visit(code: Code): void {
    if (typeof code === 'number') this.constant(code | 0);
    else if (code instanceof Operation) {
      this.visit(code.operands);
      this.raw(code.bytes);
      if (code.immediate >= 0) this.unsigned(code.immediate);
    } else if (code instanceof Local) {
      this.bytes[this.length++] = 0x20;
      this.unsigned(code.index);
    } else if (code instanceof Jump) this.jump(code);
    else for (let i = 0; i < code.length; i++) this.visit(code[i]);
    if (this.length + SLACK > this.bytes.length) this.reserve(0);
  }

  private jump({ opcode, labels }: Jump): void {
    this.reserve(5 * labels.length);
    this.bytes[this.length++] = opcode;
    if (opcode === CONTROL.end) this.depth--;
    else if (opcode <= CONTROL.if) {
      this.depths.set(labels[0], ++this.depth);
      this.bytes[this.length++] = 0x40;
    } else {
      if (opcode === CONTROL.brTable) this.unsigned(labels.length - 1);
      for (const label of labels) this.unsigned(this.depth - this.depths.get(label)!);
    }
  }

  private constant(value: number): void {
    this.bytes[this.length++] = 0x41;
    for (; value < -64 || value > 63; value >>= 7) this.bytes[this.length++] = (value & 127) | 128;
    this.bytes[this.length++] = value & 127;
  }

  private unsigned(value: number): void {
    for (; value > 127; value >>>= 7) this.bytes[this.length++] = (value & 127) | 128;
    this.bytes[this.length++] = value;
  }

  private raw(bytes: readonly number[]): void {
    for (let i = 0; i < bytes.length; i++) this.bytes[this.length++] = bytes[i];
  }

  private reserve(count: number): void {
    if (this.length + count + SLACK <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + count + SLACK));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}

const encoder = new Encoder();

/** A function's body, after its declaration of locals. The bytes are good until the next call. */
export const encodeBody = (locals: readonly number[], body: Code): Uint8Array => encoder.encode(locals, body);
