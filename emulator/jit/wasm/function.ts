import { Local, Operation, type Code } from './code';
import { encodeBody } from './encoder';
import { unsigned } from './opcodes';

const TYPES = { i32: 0x7f, f64: 0x7c, v128: 0x7b } as const;
type ValueType = keyof typeof TYPES;

/** Every function takes and returns numbers of one type. */
export type Callable = (...values: number[]) => number;

const vector = (items: readonly (readonly number[])[]): number[] => [...unsigned(items.length), ...items.flat()];
const name = (text: string): number[] => vector([...text].map((letter) => [letter.charCodeAt(0)]));
const section = (id: number, content: readonly number[]): number[] => [id, ...unsigned(content.length), ...content];
const signature = (type: ValueType, count: number): number[] => [
  0x60,
  count,
  ...Array<number>(count).fill(TYPES[type]),
  1,
  TYPES[type],
];

/** One function from `i32`s to an `i32`, as a module of its own: small modules compile in microseconds. */
export class WasmFunction {
  readonly parameters: readonly Local[];
  private readonly locals: ValueType[] = [];
  private readonly imports: { readonly callee: Callable; readonly signature: number[] }[] = [];
  private readonly tables: WebAssembly.Table[] = [];

  constructor(parameterCount = 0) {
    this.parameters = Array.from({ length: parameterCount }, (_, index) => new Local(index));
  }

  local(type: ValueType = 'i32'): Local {
    return new Local(this.parameters.length + this.locals.push(type) - 1);
  }

  call(callee: Callable, operands: readonly Code[], type: ValueType = 'i32'): Code {
    let index = this.imports.findIndex((known) => known.callee === callee);
    if (index < 0) index = this.imports.push({ callee, signature: signature(type, operands.length) }) - 1;
    return new Operation(operands, [0x10], index);
  }

  /** Calls a function that has this one's type. */
  callIndirect(table: WebAssembly.Table, index: Code): Code {
    if (!this.tables.includes(table)) this.tables.push(table);
    return new Operation(index, [0x11, 0, this.tables.indexOf(table)]);
  }

  /** `title` is what a profiler shows. */
  instantiate(title: string, memory: WebAssembly.Memory, body: Code): Callable {
    const values = [...this.imports.map(({ callee }) => callee), memory, ...this.tables];
    const module = new WebAssembly.Module(this.encode(title, body));
    return new WebAssembly.Instance(module, { '': { ...values } as unknown as WebAssembly.ModuleImports }).exports
      .f as Callable;
  }

  private encode(title: string, body: Code): Uint8Array<ArrayBuffer> {
    const count = this.imports.length;
    const kinds = [
      ...this.imports.map((_, i) => [0, ...unsigned(i + 1)]),
      [2, 0, 0],
      ...this.tables.map(() => [1, 0x70, 0, 0]),
    ];
    const code = encodeBody(vector(this.locals.map((type) => [1, TYPES[type]])), body);
    const size = unsigned(code.length);
    const head = [
      ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      ...section(
        1,
        vector([signature('i32', this.parameters.length), ...this.imports.map((known) => known.signature)]),
      ),
      ...section(2, vector(kinds.map((kind, i) => [...name(''), ...name(String(i)), ...kind]))),
      ...section(3, [1, 0]),
      ...section(7, [1, ...name('f'), 0, ...unsigned(count)]),
      ...[10, ...unsigned(1 + size.length + code.length), 1, ...size],
    ];
    const names = section(0, [...name('name'), ...section(1, [1, ...unsigned(count), ...name(title.slice(0, 100))])]);
    const bytes = new Uint8Array(head.length + code.length + names.length);
    bytes.set(head);
    bytes.set(code, head.length);
    bytes.set(names, head.length + code.length);
    return bytes;
  }
}
