import { UserError } from '../../errors';
import { quote, type Gdb } from '../../host/index';
import { ExpressionError, type Format, type Value } from '../../symbols/index';
import { MemoryView } from '../inspection/memory';
import { renamed } from '../inspection/values';
import { formatAddress } from '../lanes';
import { isDeviceOnly, type HostPlace } from './place';

/** A variable object of gdb's. */
export interface VariableObject {
  readonly name: string;
  readonly exp?: string;
  readonly type?: string;
  readonly value?: string;
  readonly numchild: string;
  /** A script shows it, as for `std::vector`, and it has no expressions for its children. */
  readonly dynamic?: string;
  readonly displayhint?: string;
}

/** The frame in which values were found. */
export interface Origin {
  readonly place: HostPlace;
  /** Throws `GdbRefusal`. */
  create(expression: string): VariableObject;
  /** Undefined if gdb cannot give one. */
  number(expression: string): bigint | undefined;
}

/** A container that is not constructed yet can claim any length. */
const MOST_SCRIPTED_CHILDREN = 10_000;
/** For one that does not say how long it is, and has to be walked. */
const MOST_COUNTED_CHILDREN = 2000;
const POINTER = /^(?:const |volatile )*(.*\S)\s*\*(?: const| volatile| restrict| __restrict__)*$/;
const ARRAY = /^[^(]*?\[(\d+)\]/;

/** Device memory as an array, or one element of it. Undefined if the device code has no such type. */
export function deviceValue({ program }: HostPlace, type: string, address: number, whole = false): Value | undefined {
  const allocation = program.device.memory.find(address);
  const first = `*(${type} *)${formatAddress(address)}`;
  try {
    const element = program.viewpoint().evaluate(first);
    if (!whole) return element;
    const length = allocation && Math.floor((allocation.address + allocation.size - address) / element.memory!.size);
    return length ? program.viewpoint().evaluate(`${first}@${length}`) : undefined;
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** A value in the host process. */
export class HostValue implements Value {
  readonly typeName: string;
  readonly pointsTo: number | undefined;
  /** The editor's data breakpoints and memory view take this to be the device's. */
  readonly memory = undefined;
  private shown: string;
  private members: Value[] | undefined;
  private target: Value | null | undefined;

  constructor(
    readonly name: string,
    readonly expression: string | undefined,
    private readonly object: VariableObject,
    private readonly origin: Origin,
  ) {
    this.typeName = object.type ?? '';
    this.shown = object.value ?? '';
    const address = POINTER.test(this.typeName) ? /^0x[\da-f]+/.exec(this.shown)?.[0] : undefined;
    this.pointsTo = address ? Number(address) : undefined;
  }

  /** A pointer into CUDA's memory has the type that the device code gives it, for the views that show its target. */
  get storage(): Value['storage'] {
    const { program } = this.origin.place;
    if (this.pointsTo === undefined || !program.device.memory.find(this.pointsTo)) return undefined;
    const type = deviceValue(this.origin.place, POINTER.exec(this.typeName)![1], this.pointsTo)
      ? this.typeName
      : 'void *';
    return program.viewpoint().evaluate(`(${type})${formatAddress(this.pointsTo)}`).storage;
  }

  get indexed(): boolean {
    if (this.object.dynamic) return this.object.displayhint === 'array';
    return this.allocation !== undefined || this.arrayLength !== undefined;
  }

  get childCount(): number {
    if (this.allocation) return this.allocation.childCount;
    if (this.pointsTo !== undefined && (this.pointsTo === 0 || this.isDevicePointer)) return 0;
    const stated = this.object.displayhint === 'array' ? /\b(?:of length|with) (-?\d+)/.exec(this.shown) : null;
    if (stated) return Math.max(0, Math.min(Number(stated[1]), MOST_SCRIPTED_CHILDREN));
    return this.arrayLength ?? this.allMembers().length;
  }

  get assignable(): boolean {
    return this.pointsTo !== undefined || (!this.object.dynamic && this.object.numchild === '0');
  }

  text(format?: Format): string {
    const integer = format?.hex && this.pointsTo === undefined ? this.integer() : undefined;
    if (integer) return `0x${integer.unsigned.toString(16)}`;
    if (this.isDevicePointer) return formatAddress(this.pointsTo!);
    if (/^(const )?char \[\d+\]$/.test(this.typeName)) return this.characters() ?? this.shown;
    if (/^(const )?(float|double)$/.test(this.typeName)) return shortest(this.shown, this.typeName.endsWith('float'));
    return this.shown === '' || this.shown === '<optimized out>' ? '<unavailable>' : this.shown.replace('{...}', '{…}');
  }

  integer(): { unsigned: bigint; bits: number } | undefined {
    if (this.pointsTo !== undefined) return { unsigned: BigInt(/^\w+/.exec(this.shown)![0]), bits: 64 };
    const digits = /^-?\d+(?=$| ')/.exec(this.shown)?.[0];
    if (!digits || /\b(float|double)$/.test(this.typeName)) return undefined;
    const bits = 8 * Number(this.origin.number(`sizeof(${this.expression ?? this.typeName})`) ?? 8);
    return { unsigned: BigInt.asUintN(bits, BigInt(digits)), bits };
  }

  children(start = 0, count = this.childCount): Value[] {
    const end = Math.min(start + count, this.childCount);
    if (end <= start) return [];
    if (this.allocation)
      return this.allocation.children(start, end - start).map((item, i) => this.named(item, start + i));
    if (!this.indexed) return this.allMembers().slice(start, end);
    if (!this.expression || this.object.dynamic) return this.list(this.object, start, end);
    // gdb would make an object for every element of the array.
    const array = /^[\w.[\]]+$/.test(this.expression) ? this.expression : `(${this.expression})`;
    return Array.from({ length: end - start }, (_, i) => {
      const element = `${array}[${start + i}]`;
      return new HostValue(`[${start + i}]`, element, this.origin.create(element), this.origin);
    });
  }

  assign(text: string): void {
    this.shown = this.gdb.ask<{ value: string }>(`-var-assign ${quote(this.object.name)} ${quote(text)}`).value;
  }

  /** The device's copy of a value in managed or pinned memory. Throws `UserError` unless there is an equal one. */
  deviceCopy(): Value {
    const { name, expression, origin } = this;
    const { program, inferior } = origin.place;
    const address = Number(expression && origin.number(`&(${expression})`));
    if (!address || !program.device.memory.find(address))
      throw new UserError(`${name} is in the host's memory. Only the device's can be watched.`);
    const copy = deviceValue(origin.place, this.typeName, address);
    if (!copy?.memory) throw new UserError(`The device code has no type ${this.typeName}. Name a part of ${name}.`);
    const { size } = copy.memory;
    if (Buffer.compare(inferior.read(address, size), new MemoryView(program.device).read(address, size)) !== 0) {
      throw new UserError(
        `The device's copy of ${name} differs from this one: the host has written it since, or has not synchronised. ` +
          'Ask again in the next kernel, or after cudaDeviceSynchronize.',
      );
    }
    return { ...renamed(copy, expression!), expression };
  }

  private get gdb(): Gdb {
    return this.origin.place.inferior.gdb;
  }

  private get isDevicePointer(): boolean {
    return this.pointsTo !== undefined && isDeviceOnly(this.origin.place.cuda, this.pointsTo);
  }

  private get arrayLength(): number | undefined {
    return this.object.dynamic || !ARRAY.test(this.typeName) ? undefined : Number(this.object.numchild);
  }

  /** For a pointer into memory that CUDA allocated: the array from there to its end. */
  private get allocation(): Value | undefined {
    if (this.target === undefined) this.target = this.findAllocation() ?? null;
    return this.target ?? undefined;
  }

  private findAllocation(): Value | undefined {
    const { pointsTo: address, origin, expression } = this;
    const allocation = address === undefined ? undefined : origin.place.program.device.memory.find(address);
    if (!allocation || address === undefined) return undefined;
    const type = POINTER.exec(this.typeName)![1];
    if (this.isDevicePointer) {
      return (
        deviceValue(origin.place, type, address, true) ?? deviceValue(origin.place, 'unsigned char', address, true)
      );
    }
    // Of managed and pinned memory, the host sees its own copy.
    const size = expression && type !== 'void' ? Number(origin.number(`sizeof(*(${expression}))`)) : NaN;
    const numchild = String(Math.floor((allocation.address + allocation.size - address) / size));
    return size
      ? new HostValue(this.name, expression, { name: '', type: `[${numchild}]`, numchild }, origin)
      : undefined;
  }

  private named(element: Value, index: number): Value {
    return element instanceof HostValue ? element : renamed(element, `[${index}]`);
  }

  private characters(): string | undefined {
    const address = this.expression && this.origin.number(`&(${this.expression})`);
    if (!address) return undefined;
    const bytes = Buffer.from(this.origin.place.inferior.read(Number(address), Math.min(this.arrayLength!, 200)));
    return JSON.stringify(bytes.toString().split('\0')[0]);
  }

  private allMembers(): Value[] {
    const { dynamic, numchild, displayhint } = this.object;
    const hasNone = dynamic ? displayhint === 'string' : numchild === '0';
    if (this.members || hasNone) return this.members ?? [];
    const all = this.list(this.object, 0, dynamic ? MOST_COUNTED_CHILDREN : undefined);
    // The keys and the values of a map come in turn.
    const entries = (): Value[] => all.flatMap((one, i) => (i % 2 === 1 ? renamed(one, `[${all[i - 1].text()}]`) : []));
    return (this.members = displayhint === 'map' ? entries() : all);
  }

  /** gdb groups the members of a class under `public` and the like, which have no type. */
  private list(parent: VariableObject, start: number, end: number | undefined): Value[] {
    const range = end === undefined ? '' : ` ${start} ${end}`;
    const { children = [] } =
      this.gdb.attempt<{ children?: VariableObject[] }>(
        `-var-list-children --all-values ${quote(parent.name)}${range}`,
      ) ?? {};
    return children.flatMap((child) => {
      if (child.type === undefined && !child.dynamic) return this.list(child, 0, undefined);
      const command = `-var-info-path-expression ${quote(child.name)}`;
      const path = this.expression && !parent.dynamic ? this.gdb.attempt<{ path_expr: string }>(command) : undefined;
      return new HostValue(child.exp!.replace(/^\d+$/, '[$&]'), path?.path_expr, child, this.origin);
    });
  }
}

/** gdb prints more digits than it takes to read a number back. */
function shortest(text: string, single: boolean): string {
  const value = Number(text);
  if (!Number.isFinite(value) || value === 0) return text || '<unavailable>';
  for (let digits = 1; single && digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === Math.fround(value)) return String(short);
  }
  return String(value);
}
