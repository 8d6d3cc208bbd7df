import { bitsOfConstant, parseConstant, parseInteger, parseOffset, type Constant } from './constants';
import type { Scanner } from './scanner';
import type { Data, Relocation, Section } from './syntax';
import { bytesOf, type TypeName } from './types';

/** Gathers the bytes of an initialiser or a section. */
export class DataReader {
  length = 0;
  private bytes = new Uint8Array(64);
  private readonly relocations: Relocation[] = [];

  get data(): Data {
    this.reserve(this.length);
    return { bytes: this.bytes.subarray(0, this.length), relocations: this.relocations };
  }

  /** Reads one constant or address and puts it at the end. */
  element(scanner: Scanner, type: TypeName): void {
    const size = bytesOf(type);
    this.reserve(this.length + size);
    if (scanner.sees('directive') || (scanner.sees('word') && !scanner.at('WARP_SZ'))) this.address(scanner, size, 0);
    else {
      const position = scanner.position;
      const constant = parseConstant(scanner);
      if (scanner.accept('(')) this.maskedByte(scanner, constant);
      else {
        const bits = bitsOfConstant(constant, type) ?? scanner.fail(`this is not a .${type} constant`, position);
        if (size === 1) this.bytes[this.length] = Number(bits);
        else for (let i = 0; i < size; i++) this.bytes[this.length + i] = Number((bits >> BigInt(8 * i)) & 255n);
      }
    }
    this.length += size;
  }

  private maskedByte(scanner: Scanner, mask: Constant): void {
    const zeros = mask.kind === 'integer' ? /^ff((?:00)*)$/.exec(mask.value.toString(16))?.[1] : undefined;
    if (zeros === undefined) scanner.fail('a mask must select one byte, as 0xFF00 does');
    const byte = zeros.length / 2;
    if (scanner.sees('word')) this.address(scanner, 1, byte);
    else this.bytes[this.length] = Number((parseInteger(scanner) >> BigInt(8 * byte)) & 255n);
    scanner.expect(')');
  }

  private address(scanner: Scanner, size: number, byte: number): void {
    let symbol = scanner.token;
    scanner.advance();
    if (symbol === 'generic' && scanner.accept('(')) {
      symbol = scanner.take('word', 'the name of a variable');
      scanner.expect(')');
    }
    let addend = 0;
    // Sections give the length of a range of code as the difference of two labels.
    if (!scanner.accept('-')) addend = Number(parseOffset(scanner));
    else if (scanner.sees('word')) symbol += `-${scanner.take('word', 'a label')}`;
    else addend = -Number(parseInteger(scanner));
    this.relocations.push({ offset: this.length, size, symbol, addend, byte });
  }

  private reserve(length: number): void {
    if (length <= this.bytes.length) return;
    const larger = new Uint8Array(Math.max(length, 2 * this.bytes.length));
    larger.set(this.bytes);
    this.bytes = larger;
  }

  /** The common case in a section, where a plain byte is most of the text. */
  byte(value: number): void {
    this.reserve(this.length + 1);
    this.bytes[this.length++] = value;
  }
}

const SECTION_TYPES = new Map<string, TypeName>(
  (['b8', 'b16', 'b32', 'b64'] as const).map((type) => [`.${type}`, type]),
);

/** Reads the pieces of one section, each from just inside its opening brace. */
export function parseSection(pieces: readonly Scanner[]): Section {
  const reader = new DataReader();
  const labels = new Map<string, number>();
  for (const scanner of pieces) {
    while (!scanner.at('}')) {
      const type = SECTION_TYPES.get(scanner.token);
      if (!type) {
        labels.set(scanner.take('word', 'data or a label'), reader.length);
        scanner.expect(':');
        continue;
      }
      do {
        scanner.advance();
        if (type === 'b8' && /^(0|[1-9]\d{0,2})$/.test(scanner.token))
          reader.byte(Number(scanner.take('number', 'a byte')));
        else reader.element(scanner, type);
      } while (scanner.at(','));
    }
  }
  return { ...reader.data, labels };
}
