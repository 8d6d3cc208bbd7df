import type { Format, Storage, Value } from '../api';
import { assignment } from '../expression/assignment';
import { Compiler, type Names } from '../expression/compile';
import { attempt, explaining } from '../expression/error';
import { at, memberOf, settle, type Operand } from '../expression/operand';
import type { Thread } from '../expression/thread';
import { lazy } from '../lazy';
import { spell, type Member, type Type } from '../types';
import { textOf } from './format';
import { tight } from './parts';

/** The frame that a value is seen from. */
export interface Observer {
  readonly thread: Thread;
  readonly names: Names;
  /** How many bytes remain of the allocation or variable that holds an element of this size. */
  bytesFrom(address: number, size: number): number;
}

interface Elements {
  readonly type: Type;
  readonly address: number;
  readonly length: number;
}

export class OperandValue implements Value {
  constructor(
    readonly name: string,
    readonly expression: string | undefined,
    readonly operand: Operand,
    private readonly observer: Observer,
  ) {}

  get typeName(): string {
    return spell(this.operand.type);
  }

  get memory(): { address: number; size: number } | undefined {
    const address = attempt(() => this.operand.address?.(this.observer.thread));
    return address === undefined ? undefined : { address, size: this.operand.type.size };
  }

  get storage(): Storage {
    const { type, register } = this.operand;
    const { thread } = this.observer;
    return { type, register, address: this.memory?.address, frame: thread.warp && thread.frame };
  }

  get pointsTo(): number | undefined {
    const { type, load } = this.operand;
    return type.kind === 'pointer' ? attempt(() => Number(load(this.observer.thread))) : undefined;
  }

  get assignable(): boolean {
    return this.operand.store !== undefined;
  }

  get indexed(): boolean {
    return !this.struct() && this.elements() !== undefined;
  }

  get childCount(): number {
    return this.struct()?.members.length ?? this.elements()?.length ?? 0;
  }

  text(format: Format = {}): string {
    return textOf(this.operand, this.observer.thread, format);
  }

  integer(): { unsigned: bigint; bits: number } | undefined {
    const { type, load, unknown } = this.operand;
    if (unknown || (type.kind !== 'integer' && type.kind !== 'pointer')) return undefined;
    const bits = 8 * type.size;
    return attempt(() => ({ unsigned: BigInt.asUintN(bits, BigInt(load(this.observer.thread))), bits }));
  }

  children(start = 0, count = Infinity): OperandValue[] {
    const length = Math.max(0, Math.min(count, this.childCount - start));
    return Array.from({ length }, (_, i) => this.child(start + i));
  }

  assign(text: string): void {
    const { thread, names } = this.observer;
    const compiler = new Compiler({ names, thread });
    explaining(text, () => {
      // A `char` shows as 97 'a', and an editor offers that text for editing.
      const source = compiler.compile(compiler.parse(text.replace(/^(\s*\w+) '.+'\s*$/, '$1')));
      thread.transaction(() => settle(assignment('', this.operand, source), thread));
    });
  }

  /** The same value, with a path for both its name and its expression. */
  renamed(path: string): OperandValue {
    return new OperandValue(path, path, this.operand, this.observer);
  }

  /** The child that holds all of a range of memory. */
  childAt(address: number, size: number): OperandValue | undefined {
    const elements = this.indexed ? this.elements() : undefined;
    const index = elements ? Math.floor((address - elements.address) / elements.type.size) : 0;
    const candidates = !elements ? this.children() : index >= 0 ? this.children(index, 1) : [];
    return candidates.find((child) => child.holds(address, size));
  }

  holds(address: number, size: number): boolean {
    const { memory } = this;
    return memory !== undefined && memory.address <= address && address + size <= memory.address + memory.size;
  }

  /** A pointer has the elements that remain in what it points into. */
  private readonly elements = lazy((): Elements | undefined => {
    const { type } = this.operand;
    const address = type.kind === 'array' ? this.memory?.address : this.pointsTo;
    if (address === undefined) return undefined;
    if (type.kind === 'array') return { type: type.element, address, length: type.length };
    if (type.kind !== 'pointer' || type.target.size === 0) return undefined;
    const length = Math.floor(this.observer.bytesFrom(address, type.target.size) / type.target.size);
    return length > 0 ? { type: type.target, address, length } : undefined;
  });

  /** `this`, and a pointer to a single struct, open straight into the members. */
  private readonly struct = lazy((): { operand: Operand; members: readonly Member[]; access: string } | undefined => {
    const { operand } = this;
    if (operand.type.kind === 'struct' && !operand.unknown)
      return { operand, members: operand.type.members(), access: '.' };
    const elements = operand.type.kind === 'pointer' ? this.elements() : undefined;
    if (elements?.type.kind !== 'struct' || (elements.length > 1 && this.name !== 'this')) return undefined;
    return { operand: at(elements.type, elements.address), members: elements.type.members(), access: '->' };
  });

  private child(index: number): OperandValue {
    const parent = this.expression && tight(this.expression);
    const struct = this.struct();
    if (!struct) {
      const { type, address } = this.elements()!;
      const name = `[${index}]`;
      return new OperandValue(name, parent && parent + name, at(type, address + index * type.size), this.observer);
    }
    const member = struct.members[index];
    const expression = parent && parent + struct.access + member.name;
    const usable = /^[\p{ID_Continue}$]+$/u.test(member.name);
    // A base such as `Box<int>` cannot follow a dot, so it takes a cast.
    const whole = parent && (struct.access === '.' ? parent : `*${parent}`);
    const base = whole && `(${member.name})${whole}`;
    return new OperandValue(member.name, usable ? expression : base, memberOf(struct.operand, member), this.observer);
  }
}
