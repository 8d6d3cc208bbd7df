import { BodyParser } from './body';
import { parseCount } from './constants';
import { parseSection } from './data';
import { acceptSpace, parseSpecifiers, parseVariable, parseVariables } from './declarations';
import { Names } from './names';
import { Scanner, type Bookmark } from './scanner';
import type { Linkage, PtxFunction, PtxModule, Register, ScopeListener, Section, Variable } from './syntax';

const LINKAGES = ['visible', 'extern', 'weak', 'common'] as const;
const TUNING = /^\.(?:maxnreg|(?:max|req)ntid|m(?:in|ax)nctapersm|noreturn|\w*cluster\w*|abi_preserve\w*)$/;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f' };

/** Compilers write each byte of a path that is not ASCII as an octal escape. */
function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/(?:\\[0-7]{3})+|\\(.)/g, (all, letter: string | undefined) => {
    if (letter !== undefined) return ESCAPES[letter] ?? letter;
    return new TextDecoder().decode(Uint8Array.from(all.match(/\d+/g)!, (digits) => parseInt(digits, 8)));
  });
}

class ModuleParser {
  readonly functions = new Map<string, PtxFunction>();
  readonly variables = new Map<string, Variable>();
  private readonly files = new Map<number, string>();
  private readonly sections = new Map<string, Bookmark[]>();
  private readonly scanner: Scanner;

  constructor(
    private readonly text: string,
    private readonly name: string,
    readonly listener: ScopeListener | undefined,
  ) {
    this.scanner = new Scanner(text, name);
  }

  parse(): PtxModule {
    const { scanner, name, text, functions, variables, files, sections } = this;
    if (!scanner.accept('.version')) scanner.expected("'.version', with which PTX begins");
    const version = scanner.take('number', 'a version such as 8.0');
    const target = this.target();
    this.addressSize(Number(version));
    while (!scanner.sees('end')) if (!this.directive()) this.declaration();
    const read = new Map<string, Section>();
    const section = (wanted: string): Section | undefined => {
      const pieces = sections.get(wanted);
      if (pieces && !read.has(wanted))
        read.set(wanted, parseSection(pieces.map((from) => new Scanner(text, name, from))));
      return read.get(wanted);
    };
    return { name, text, version, target, functions, variables, files, section };
  }

  private target(): string[] {
    this.scanner.expect('.target');
    return this.scanner.list(() => this.scanner.take('word', 'a target such as sm_89'));
  }

  /** Before version 2.3 there was no such directive, and the host's pointers decided. */
  private addressSize(version: number): void {
    const { scanner } = this;
    const position = scanner.position;
    if (scanner.accept('.address_size') ? parseCount(scanner, '64') !== 64 : version >= 2.3) {
      scanner.fail("only 64-bit PTX is supported: expected '.address_size 64'", position);
    }
  }

  /** Reads a directive that may stand inside a function too, and says whether there was one. */
  private directive(): boolean {
    const { scanner } = this;
    if (scanner.accept('.file')) this.file();
    else if (scanner.accept('.pragma')) scanner.skipStatement();
    else if (scanner.accept('.section')) {
      const name = scanner.take('directive', 'the name of a section');
      this.sections.set(name, [...(this.sections.get(name) ?? []), scanner.skipBraces()]);
    } else return false;
    return true;
  }

  private file(): void {
    const { scanner } = this;
    const number = parseCount(scanner, 'a file number');
    const parts = [unquote(scanner.take('string', 'a path in quotes'))];
    if (scanner.sees('string')) parts.push(unquote(scanner.take('string', 'a file name')));
    while (scanner.accept(',')) parseCount(scanner, 'a time or a size');
    this.files.set(number, parts.join('/'));
  }

  private declaration(): void {
    const { scanner } = this;
    if (scanner.accept('.alias')) return this.alias();
    const linkage = LINKAGES.find((name) => scanner.accept(`.${name}`)) ?? 'internal';
    if (scanner.accept('.entry')) return this.function(true, linkage);
    if (scanner.accept('.func')) return this.function(false, linkage);
    if (scanner.at('.local') || scanner.at('.param'))
      scanner.fail(`a ${scanner.token} variable must be declared inside a function`);
    const space = acceptSpace(scanner) ?? scanner.expected('a function or a variable');
    for (const variable of parseVariables(scanner, space, linkage)) {
      this.listener?.declare(variable);
      const earlier = this.variables.get(variable.name);
      if (earlier && linkage === 'extern') continue;
      if (earlier && earlier.linkage !== 'extern') scanner.fail(`${variable.name} is defined twice`, variable);
      this.variables.set(variable.name, variable);
    }
  }

  private alias(): void {
    const { scanner } = this;
    const position = scanner.position;
    const name = scanner.take('word', 'the name of the alias');
    scanner.expect(',');
    const original = this.functions.get(scanner.token) ?? scanner.expected('a function that has been declared');
    scanner.advance();
    scanner.expect(';');
    this.functions.set(name, { ...original, name });
    this.listener?.declare({ kind: 'function', name, isKernel: original.isKernel, defined: true, ...position });
  }

  private function(isKernel: boolean, linkage: Linkage): void {
    const { scanner } = this;
    const names = new Names(scanner, this);
    this.listener?.enter(scanner);
    const results = isKernel ? [] : this.parameters(names);
    const position = scanner.position;
    const name = scanner.take('word', 'the name of a function');
    const parameters = this.parameters(names);
    if (isKernel && parameters.some(({ kind }) => kind === 'register')) {
      scanner.fail("a kernel's parameters must be in .param", position);
    }
    const head = {
      name,
      isKernel,
      linkage,
      parameters,
      results,
      directives: this.tuning(),
      body: undefined,
      ...position,
    };
    const defined = this.functions.get(name)?.body !== undefined;
    if (!defined) this.functions.set(name, head);
    this.listener?.declare({ kind: 'function', name, isKernel, defined: !scanner.at(';'), ...position });
    if (scanner.at(';')) {
      this.listener?.leave(scanner);
      return scanner.advance();
    }
    if (defined) scanner.fail(`${name} is defined twice`, position);
    const body = new BodyParser(scanner, names, () => this.directive()).parse();
    this.listener?.leave({ line: body.endLine, column: body.endColumn });
    this.functions.set(name, { ...head, body });
  }

  private parameters(names: Names): (Variable | Register)[] {
    const { scanner } = this;
    if (!scanner.accept('(')) return [];
    const parameters = scanner.at(')') ? [] : scanner.list(() => this.parameter(names)).flat();
    scanner.expect(')');
    return parameters;
  }

  /** A vector in `.reg` counts as a parameter for each element. */
  private parameter(names: Names): Variable | Register | Register[] {
    const { scanner } = this;
    if (scanner.accept('.param')) {
      const variable = parseVariable(scanner, 'param', 'internal', parseSpecifiers(scanner));
      names.declareVariable(variable);
      return variable;
    }
    if (!scanner.accept('.reg')) scanner.expected("'.param' or '.reg'");
    const specifiers = parseSpecifiers(scanner);
    const position = scanner.position;
    const name = scanner.take('word', 'a name');
    names.declareRegister(name, specifiers, position);
    const register = names.resolve(name, position);
    return (register.kind === 'vector' ? register.items : register) as Register | Register[];
  }

  private tuning(): Map<string, number[]> {
    const { scanner } = this;
    const directives = new Map<string, number[]>();
    for (;;) {
      if (scanner.accept('.pragma')) scanner.skipStatement();
      else if (!TUNING.test(scanner.token)) return directives;
      else {
        const name = scanner.take('directive', 'a directive').slice(1);
        directives.set(name, scanner.sees('number') ? scanner.list(() => parseCount(scanner, 'a number')) : []);
      }
    }
  }
}

/** Throws `PtxError` at the first fault. Opcodes are not looked at: what we lack matters only if it runs. */
export function parsePtx(text: string, name: string, listener?: ScopeListener): PtxModule {
  return new ModuleParser(text, name, listener).parse();
}
