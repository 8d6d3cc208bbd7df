import type { StateSpace } from '../../../emulator/index';
import type { ScalarType } from '../types';
import type { Scalar } from './numbers';

/** A type as it was written. Names are looked up later. */
export interface TypeSyntax {
  readonly at: number;
  /** The words of a built-in type, or the name of one in the program. */
  readonly name: string;
  /** From `@shared` and its kin. */
  readonly space: StateSpace | undefined;
  /** Applied to the named type in this order. A number makes an array. */
  readonly derivations: readonly ('*' | '&' | number)[];
}

/** `at` is the offset of the operator, or else of the first character. */
export type Node = { readonly at: number } & (
  | { readonly kind: 'literal'; readonly type: ScalarType; readonly value: Scalar }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Node }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: Node; readonly right: Node }
  /** `operator` is what precedes the `=`. `x++` is `x += 1` that gives the old value. */
  | {
      readonly kind: 'assign';
      readonly operator: string;
      readonly left: Node;
      readonly right: Node;
      readonly postfix?: boolean;
    }
  | { readonly kind: 'conditional'; readonly test: Node; readonly yes: Node; readonly no: Node }
  | { readonly kind: 'member'; readonly parent: Node; readonly name: string }
  | { readonly kind: 'index'; readonly parent: Node; readonly index: Node }
  | { readonly kind: 'call'; readonly name: string; readonly operands: readonly Node[] }
  | { readonly kind: 'cast'; readonly type: TypeSyntax; readonly operand: Node; readonly reinterpret?: boolean }
  | { readonly kind: 'sizeofType'; readonly type: TypeSyntax }
);
