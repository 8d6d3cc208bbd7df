import { parseCount, parseOffset } from './constants';
import { acceptSpace, parseSpecifiers, parseVariables } from './declarations';
import type { Names } from './names';
import { OperandParser } from './operands';
import type { Scanner } from './scanner';
import type { Body, Instruction, Label, Position, SourceLocation, Variable } from './syntax';

/** Reads the statements of one function. */
export class BodyParser {
  private readonly instructions: Instruction[] = [];
  private readonly variables: Variable[] = [];
  private readonly operands: OperandParser;
  private source: SourceLocation | undefined;
  /** `inlined_at` names an earlier `.loc`, which may itself have been inlined. */
  private readonly inlined = new Map<string, SourceLocation>();
  private endLine = 0;
  private endColumn = 0;

  constructor(
    private readonly scanner: Scanner,
    private readonly names: Names,
    /** Reads a directive that belongs to the module, and says whether there was one. */
    private readonly moduleDirective: () => boolean,
  ) {
    this.operands = new OperandParser(scanner, names);
  }

  parse(): Body {
    const labels = this.scope();
    const { instructions, variables, endLine, endColumn } = this;
    const { registers, references } = this.names;
    return { instructions, registers, variables, labels, references, endLine, endColumn };
  }

  private scope(): ReadonlyMap<string, Label> {
    const { scanner } = this;
    const opening = scanner.position;
    scanner.expect('{');
    this.names.open(opening);
    while (!scanner.at('}')) {
      if (scanner.sees('end')) scanner.fail("this '{' is never closed", opening);
      if (scanner.sees('directive')) this.directive();
      else if (scanner.at('{')) scanner.nested(() => this.scope());
      else if (!scanner.accept(';')) this.instructionOrLabel();
    }
    this.endLine = scanner.line;
    this.endColumn = scanner.column;
    const labels = this.names.close();
    scanner.advance();
    return labels;
  }

  private instructionOrLabel(): void {
    const { scanner } = this;
    const { line, column } = scanner;
    const guard = scanner.accept('@') ? this.operands.guard() : undefined;
    let opcode = scanner.take('word', 'an instruction');
    if (!guard && scanner.accept(':')) return this.label(opcode, { line, column });
    while (scanner.sees('directive') && scanner.line === line) opcode += scanner.take('directive', 'a modifier');
    const operands = this.operands.operands(opcode);
    scanner.expect(';');
    this.instructions.push({ opcode, guard, operands, source: this.source, line, column });
  }

  private label(name: string, position: Position): void {
    const { scanner } = this;
    const targets = scanner.accept('.branchtargets') ? scanner.list(() => this.operands.label()) : undefined;
    if (scanner.at('.callprototype') || scanner.at('.calltargets')) scanner.skipStatement();
    this.names.declareLabel({ kind: 'label', name, index: this.instructions.length, targets }, position);
  }

  private directive(): void {
    const { scanner } = this;
    if (scanner.accept('.loc')) return this.location();
    if (scanner.accept('.reg')) return this.registers();
    if (this.moduleDirective()) return;
    const linkage = scanner.accept('.extern') ? 'extern' : 'internal';
    const space = acceptSpace(scanner) ?? scanner.expected("an instruction, a declaration or '}'");
    for (const variable of parseVariables(scanner, space, linkage)) {
      this.names.declareVariable(variable);
      this.variables.push(variable);
    }
  }

  private registers(): void {
    const { scanner } = this;
    const specifiers = parseSpecifiers(scanner);
    scanner.list(() => {
      const position = scanner.position;
      const name = scanner.take('word', 'the name of a register');
      if (!scanner.accept('<')) return this.names.declareRegister(name, specifiers, position);
      this.names.declareRange(name, parseCount(scanner, 'a number of registers'), specifiers, position);
      scanner.expect('>');
    });
    scanner.expect(';');
  }

  private location(): void {
    const { scanner } = this;
    const place = this.place();
    if (!scanner.accept(',')) {
      if (this.inlined.size > 0) this.inlined.delete(keyOf(place));
      this.source = place;
      return;
    }
    scanner.expect('function_name');
    const functionName = { label: scanner.token, offset: 0 };
    scanner.advance();
    functionName.offset = Number(parseOffset(scanner));
    scanner.expect(',');
    scanner.expect('inlined_at');
    const caller = this.place();
    this.source = { ...place, functionName, inlinedAt: this.inlined.get(keyOf(caller)) ?? caller };
    this.inlined.set(keyOf(place), this.source);
  }

  private place(): SourceLocation {
    const { scanner } = this;
    return {
      file: parseCount(scanner, 'a file number'),
      line: parseCount(scanner, 'a line'),
      column: parseCount(scanner, 'a column'),
    };
  }
}

const keyOf = ({ file, line, column }: SourceLocation): string => `${file} ${line} ${column}`;
