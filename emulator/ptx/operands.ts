import { parseConstant, parseInteger, parseOffset } from './constants';
import type { Names } from './names';
import type { Scanner } from './scanner';
import type { Operand } from './syntax';
import { bytesOf } from './types';

export class OperandParser {
  constructor(
    private readonly scanner: Scanner,
    private readonly names: Names,
  ) {}

  /** Reads what stands between an opcode and its semicolon. */
  operands(opcode: string): Operand[] {
    const { scanner } = this;
    if (scanner.at(';')) return [];
    if (opcode === 'bra' || opcode === 'bra.uni') return [this.label()];
    if (opcode.startsWith('vmad.')) return scanner.list(() => (scanner.accept('-') ? this.negative() : this.operand()));
    const isCall = opcode === 'call' || opcode === 'call.uni';
    return scanner.list(() => (isCall && scanner.accept('(') ? this.group('list', ')') : this.operand()));
  }

  guard(): Operand {
    const { scanner } = this;
    const negated = scanner.accept('!');
    const position = scanner.position;
    const operand = this.name('a predicate');
    if (operand.kind !== 'register' || operand.type !== 'pred')
      scanner.fail('a guard must be a declared .pred register', position);
    return negated ? { kind: 'not', operand } : operand;
  }

  label(): Operand {
    const position = this.scanner.position;
    return this.names.label(this.scanner.take('word', 'a label'), position);
  }

  private operand(): Operand {
    const { scanner } = this;
    if (scanner.sees('word') && !scanner.at('WARP_SZ')) return this.afterName(this.name('an operand'));
    if (scanner.accept('[')) return scanner.nested(() => this.address());
    if (scanner.accept('{')) return this.paired(scanner.nested(() => this.group('vector', '}')));
    if (scanner.accept('!')) return { kind: 'not', operand: scanner.nested(() => this.operand()) };
    if (!scanner.sees('number') && !['WARP_SZ', '-', '+', '~', '('].includes(scanner.token))
      scanner.expected('an operand');
    return parseConstant(scanner);
  }

  private negative(): Operand {
    const operand = this.operand();
    return operand.kind === 'integer' ? { ...operand, value: -operand.value } : { kind: 'negative', operand };
  }

  private name(what: string): Operand {
    const { scanner } = this;
    if (!scanner.sees('word')) scanner.expected(what);
    const operand = this.names.resolve(scanner.token, scanner);
    scanner.advance();
    return operand;
  }

  private afterName(base: Operand): Operand {
    const { scanner } = this;
    if (scanner.at('+') || scanner.at('-')) return { kind: 'offset', base, offset: parseOffset(scanner) };
    if (base.kind !== 'variable' || !scanner.accept('[')) return this.paired(base);
    const offset = parseInteger(scanner) * BigInt(bytesOf(base.type));
    scanner.expect(']');
    return { kind: 'offset', base, offset };
  }

  private paired(first: Operand): Operand {
    return this.scanner.accept('|') ? { kind: 'pair', items: [first, this.name('a predicate')] } : first;
  }

  private address(): Operand {
    const { scanner } = this;
    const first = this.operand();
    const rest = scanner.accept(',') ? scanner.list(() => this.operand()) : [];
    scanner.expect(']');
    const { base, offset } = first.kind === 'offset' ? first : { base: first, offset: 0n };
    return { kind: 'address', base, offset, rest };
  }

  private group(kind: 'vector' | 'list', closing: string): Operand {
    const items = this.scanner.at(closing) ? [] : this.scanner.list(() => this.operand());
    this.scanner.expect(closing);
    return { kind, items };
  }
}
