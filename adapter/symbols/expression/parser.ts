import { INT } from '../types';
import { builtInType } from './built-in-types';
import { explaining, Problem } from './error';
import { parseLiteral } from './literals';
import { IDENTIFIER, Scanner } from './scanner';
import type { Node, TypeSyntax } from './syntax';
import { parseType } from './type-parser';

/** These two keep parsing and evaluation well inside the JavaScript stack. */
const MAX_LENGTH = 2000;
const MAX_NESTING = 100;

/** From the loosest to the tightest. `@` stands where gdb has it. */
const LEVELS = ['||', '&&', '|', '^', '&', '== !=', '< > <= >=', '<< >>', '@', '+ -', '* / %'];
const PRECEDENCE = new Map(LEVELS.flatMap((level, rank) => level.split(' ').map((operator) => [operator, rank])));
const ASSIGNMENT = /^([-+*/%&|^]|<<|>>)?=$/;
const OPERAND_START = /(?!(?:and|or|xor|bitand|bitor|(?:and|or|xor|not)_eq)\b)[\w$('~]|\.\d|!(?!=)/y;

class Parser {
  private readonly scanner: Scanner;
  private nesting = 0;

  constructor(
    text: string,
    private readonly isType: (name: string) => boolean,
  ) {
    this.scanner = new Scanner(text);
  }

  whole(): Node {
    const node = this.sequence();
    return this.scanner.done ? node : this.scanner.fail('an operator');
  }

  private sequence(): Node {
    let left = this.assignment();
    for (let { at } = this.scanner; this.scanner.accept(','); { at } = this.scanner)
      left = { kind: 'binary', at, operator: ',', left, right: this.assignment() };
    return left;
  }

  private assignment(): Node {
    const { scanner } = this;
    const left = this.binary(0);
    const { at, punctuator } = scanner;
    if (scanner.accept('?')) {
      const yes = this.nested(() => this.sequence());
      scanner.expect(':');
      return { kind: 'conditional', at, test: left, yes, no: this.nested(() => this.assignment()) };
    }
    if (!ASSIGNMENT.test(punctuator)) return left;
    scanner.expect(punctuator);
    return { kind: 'assign', at, operator: punctuator.slice(0, -1), left, right: this.nested(() => this.assignment()) };
  }

  private binary(loosest: number): Node {
    for (let left = this.unary(); ;) {
      const { at, punctuator: operator } = this.scanner;
      const rank = PRECEDENCE.get(operator) ?? -1;
      if (rank < loosest) return left;
      this.scanner.expect(operator);
      left = { kind: 'binary', at, operator, left, right: this.binary(rank + 1) };
    }
  }

  private nested(parse: () => Node): Node {
    if (++this.nesting > MAX_NESTING) throw new Problem(`An expression can nest ${MAX_NESTING} deep`, this.scanner.at);
    const node = parse();
    this.nesting--;
    return node;
  }

  private unary(): Node {
    const { scanner } = this;
    const { at, punctuator: operator } = scanner;
    const operand = (): Node => this.nested(() => this.unary());
    if (scanner.accept('++') || scanner.accept('--')) return step(operator, operand(), at, false);
    if (/^[-+!~*&]$/.test(operator) && scanner.accept(operator))
      return { kind: 'unary', at, operator, operand: operand() };
    const sizeof = scanner.take(/sizeof\b/y);
    const type = this.parenthesisedType();
    if (sizeof)
      return type ? { kind: 'sizeofType', at, type } : { kind: 'unary', at, operator: sizeof, operand: operand() };
    return type ? { kind: 'cast', at, type, operand: operand() } : this.postfix(this.primary());
  }

  /** `(a)` is a type if `a` names one, or if nothing else would make sense: then a wrong name gets the better error. */
  private parenthesisedType(): TypeSyntax | undefined {
    const { scanner } = this;
    const start = scanner.at;
    const type = scanner.accept('(') ? parseType(scanner) : undefined;
    if (type && scanner.accept(')')) {
      const onlyType = /[ <]/.test(type.name) || type.derivations.some((derivation) => typeof derivation === 'string');
      if (onlyType || this.isType(type.name) || scanner.peek(OPERAND_START)) return type;
    }
    scanner.at = start;
    return undefined;
  }

  private postfix(first: Node): Node {
    const { scanner } = this;
    for (let parent = first; ;) {
      const { at, punctuator } = scanner;
      if (scanner.accept('[')) parent = { kind: 'index', at, parent, index: this.enclosed(']') };
      else if (scanner.accept('++') || scanner.accept('--')) parent = step(punctuator, parent, at, true);
      else if (scanner.accept('.') || scanner.accept('->'))
        parent = { kind: 'member', at: scanner.at, parent, name: scanner.take(IDENTIFIER) ?? scanner.fail('a member') };
      else if (punctuator === '(') throw new Problem('Functions of the program cannot be called', at);
      else return parent;
    }
  }

  private enclosed(closing: string): Node {
    const node = this.nested(() => this.sequence());
    this.scanner.expect(closing);
    return node;
  }

  private primary(): Node {
    const { scanner } = this;
    const { at } = scanner;
    if (scanner.accept('(')) return this.enclosed(')');
    const cast = scanner.take(/(?:static|reinterpret|const)_cast\s*</y);
    if (cast) {
      const type = parseType(scanner) ?? scanner.fail('a type');
      scanner.expect('>');
      scanner.expect('(');
      return { kind: 'cast', at, type, operand: this.enclosed(')'), reinterpret: cast.startsWith('reinterpret') };
    }
    const literal = parseLiteral(scanner);
    if (literal) return literal;
    const name = scanner.take(/%[\w$]+/y) ?? scanner.qualifiedName() ?? scanner.fail('a value');
    return scanner.accept('(') ? { kind: 'call', at, name, operands: this.operands() } : { kind: 'name', at, name };
  }

  private operands(): Node[] {
    const operands: Node[] = [];
    if (this.scanner.accept(')')) return operands;
    do operands.push(this.nested(() => this.assignment()));
    while (this.scanner.accept(','));
    this.scanner.expect(')');
    return operands;
  }
}

function step(operator: string, left: Node, at: number, postfix: boolean): Node {
  return {
    kind: 'assign',
    at,
    operator: operator[0],
    left,
    right: { kind: 'literal', at, type: INT, value: 1 },
    postfix,
  };
}

/** Throws `Problem`. */
export function parse(text: string, isType = (name: string): boolean => builtInType(name) !== undefined): Node {
  if (text.length > MAX_LENGTH) throw new Problem(`An expression can have ${MAX_LENGTH} characters`);
  return new Parser(text, isType).whole();
}

/** Throws `ExpressionError` if the text cannot be an expression in any frame. */
export function checkSyntax(text: string): void {
  explaining(text, () => parse(text));
}
