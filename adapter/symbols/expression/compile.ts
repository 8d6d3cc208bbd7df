import { toGeneric } from '../../../emulator/index';
import { arrayOf, indirect, isScalar, pointerTo, UNSIGNED, UNSIGNED_LONG, type Type } from '../types';
import { baseOf, conditional, element, member, pointee, pointerCast, sizeOf } from './access';
import { assignment } from './assignment';
import { Problem } from './error';
import { call } from './functions';
import { addressOf, computed, constant, convert, dereference, inMemory, scalarOf, settle } from './operand';
import type { Operand } from './operand';
import { binary, unary } from './operators';
import { parse } from './parser';
import type { Node, TypeSyntax } from './syntax';
import type { Thread } from './thread';

/** What names mean at one place in the program. */
export interface Names {
  /** Throws `Problem` if there is none. */
  value(name: string): Operand;
  /** Undefined if there is none, or if a variable hides it. */
  type(name: string): Type | undefined;
}

export interface Setting {
  readonly names: Names;
  /** The one thread that it will be evaluated for, if there is only one: `a[0]@n` needs `n` to have a type. */
  readonly thread?: Thread;
  /** Why assignments are refused, if they are. */
  readonly readOnly?: string;
}

type NodeOf<Kind> = Node & { kind: Kind };

export class Compiler {
  constructor(private readonly setting: Setting) {}

  parse(text: string): Node {
    return parse(text, (name) => this.setting.names.type(name) !== undefined);
  }

  compile(node: Node): Operand {
    return this.placed(node, () => this.dispatch(node));
  }

  scalar(node: Node): Operand {
    return this.placed(node, () => scalarOf(this.dispatch(node)));
  }

  /** Gives a problem the place of the innermost node that it came from. */
  private placed<T>({ at }: { at: number }, work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof Problem) error.at ??= at;
      throw error;
    }
  }

  private dispatch(node: Node): Operand {
    switch (node.kind) {
      case 'literal':
        return constant(node.type, node.value);
      case 'name':
        return this.setting.names.value(node.name);
      case 'unary':
        return this.unary(node.operator, this.compile(node.operand));
      case 'binary':
        return this.binary(node);
      case 'assign':
        if (this.setting.readOnly) throw new Problem(this.setting.readOnly);
        return assignment(node.operator, this.compile(node.left), this.compile(node.right), node.postfix);
      case 'conditional':
        return conditional(this.scalar(node.test), this.compile(node.yes), this.compile(node.no));
      case 'member':
        return member(this.compile(node.parent), node.name);
      case 'index':
        return element(this.compile(node.parent), this.compile(node.index));
      case 'call':
        return this.call(node);
      case 'cast':
        return this.cast(node.type, this.compile(node.operand), node.reinterpret);
      case 'sizeofType':
        return sizeOf(this.type(node.type));
    }
  }

  private unary(operator: string, operand: Operand): Operand {
    if (operator === 'sizeof') return sizeOf(operand.type);
    if (operator === '&') return addressOf(operand);
    return operator === '*' ? pointee(operand) : unary(operator, operand);
  }

  private binary(node: NodeOf<'binary'>): Operand {
    const left = this.compile(node.left);
    if (node.operator === '@') return this.repeat(left, node.right);
    const right = this.compile(node.right);
    if (node.operator !== ',') return binary(node.operator, left, right);
    const { type, load } = scalarOf(right);
    return computed(type, (thread) => (settle(left, thread), load(thread)), left, right);
  }

  private repeat(first: Operand, lengthNode: Node): Operand {
    const { thread } = this.setting;
    if (!thread) throw new Problem("'@' makes an array, which cannot be tested");
    if (!first.address) throw new Problem("'@' needs an element in memory on its left, as in a[0]@16");
    const count = new Compiler({ ...this.setting, readOnly: 'A length cannot assign' }).scalar(lengthNode);
    const length = count.type.kind === 'integer' ? Number(count.load(thread)) : 0;
    if (length < 1 || length > 2 ** 32)
      throw new Problem('The length must be an integer from 1 to 2^32', lengthNode.at);
    return inMemory(arrayOf(first.type, length), first.address);
  }

  private call({ at, name, operands: nodes }: NodeOf<'call'>): Operand {
    const operands = nodes.map((node) => this.compile(node));
    const result = call(name, operands);
    if (result) return result;
    if (operands.length === 1 && this.setting.names.type(name))
      return this.cast({ at, name, space: undefined, derivations: [] }, operands[0]);
    throw new Problem(`'${name}' is not a built-in maths function, and functions of the program cannot be called`);
  }

  private type(syntax: TypeSyntax): Type {
    const named = this.placed(syntax, () => this.setting.names.type(syntax.name));
    if (!named) throw new Problem(`Device code has no type named '${syntax.name}'`, syntax.at);
    return syntax.derivations.reduce<Type>((type, step) => {
      return typeof step === 'number' ? arrayOf(type, step) : pointerTo(indirect(type), step);
    }, named);
  }

  private cast(syntax: TypeSyntax, operand: Operand, reinterpret = false): Operand {
    const type = this.type(syntax);
    const { space } = syntax;
    if (type.kind === 'pointer' && type.reference) {
      const pointer = addressOf(operand);
      return dereference(reinterpret ? pointer : pointerCast(pointer, type), type.target);
    }
    if (space && type.kind !== 'pointer') throw new Problem(`Only a pointer can be @${space}`, syntax.at);
    if (!isScalar(type)) return baseOf(operand, type);
    if (type.kind === 'pointer' && operand.type.kind === 'pointer' && !reinterpret) return pointerCast(operand, type);
    if (!space || operand.type.kind !== 'integer') return convert(operand, type);
    const { load } = convert(operand, operand.type.size <= 4 ? UNSIGNED : UNSIGNED_LONG);
    return computed(type, (thread) => toGeneric(space, Number(load(thread))), operand);
  }
}
