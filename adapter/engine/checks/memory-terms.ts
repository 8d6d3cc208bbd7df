import { basename } from 'node:path';
import type { Fault, Launch, MemoryObject } from '../../../emulator/index';
import { endOf, originOf, type CallSite } from '../../host/index';
import type { Holder, Symbols } from '../../symbols/index';
import { counted, withSourceNames, type Site } from '../findings';

type Access = NonNullable<Fault['access']>;

const at = ({ file, line }: CallSite): string => `at ${basename(file)}:${line}`;

/** Says an access in the words of the source, as far as the debug information goes. */
export class AccessTerms {
  private readonly holder: Holder | undefined;

  constructor(
    private readonly symbols: Symbols,
    private readonly launch: Launch,
    stack: readonly number[],
    private readonly access: Access,
    private readonly object: MemoryObject,
  ) {
    this.holder = symbols.holderOf(launch, stack, object, access.address);
  }

  /** As in `tile[3][7]`, or else `byte 412 of tile`. */
  get name(): string {
    const { address } = this.access;
    return this.element ?? `byte ${(address - this.object.address).toLocaleString('en')} of ${this.objectName}`;
  }

  /** Where the host allocated and freed the object. */
  get history(): Site[] {
    const [origin, end] = [originOf(this.object), endOf(this.object)];
    const [made, freed] = [origin?.site(), end?.site()];
    return [
      ...(freed ? [{ message: `freed here by ${end!.call}`, ...freed }] : []),
      ...(made ? [{ message: `${counted(this.object.size, 'byte')} allocated here by ${origin!.call}`, ...made }] : []),
    ];
  }

  /** Why the access misses its object. Undefined if it does not, and the fault is of another sort. */
  get miss(): string | undefined {
    const { object, access } = this;
    const end = object.address + object.size;
    if (access.address < object.address) {
      return `${this.subject} is ${this.distance(object.address - access.address, 0)} before ${this.whole}`;
    }
    if (access.address + access.size <= end) return object.freed ? this.afterFree : undefined;
    const where = access.address < end ? 'runs' : `is ${this.distance(access.address - end, 1)}`.trimEnd();
    return `${this.subject} ${where} past ${this.holder?.indexed ? '' : 'the end of '}${this.whole}${this.advice}`;
  }

  private get afterFree(): string {
    const freed = endOf(this.object)?.site();
    return `${this.subject} is in ${this.whole}, which ${freed ? `the program freed ${at(freed)}` : 'has been freed'}`;
  }

  private get subject(): string {
    return this.element ?? 'it';
  }

  private get element(): string | undefined {
    if (!this.holder || this.holder.element.size === 0) return undefined;
    const { name, address, element, indexed } = this.holder;
    const offset = this.access.address - address;
    const index = Math.floor(offset / element.size);
    if (!indexed && index !== 0) return undefined;
    const inner = offset - index * element.size;
    const [part] = this.symbols.partsOf('x', element, inner, inner + this.access.size);
    return `${name}${indexed ? `[${index}]` : ''}${part?.name.slice(1) ?? ''}`;
  }

  /** The innermost element of an array of arrays, in which sizes are easiest to follow. Undefined stands for bytes. */
  private get unit(): Holder['element'] | undefined {
    let unit = this.holder?.indexed ? this.holder.element : undefined;
    while (unit?.kind === 'array') unit = unit.element;
    return unit?.size && this.object.size % unit.size === 0 ? unit : undefined;
  }

  /** An element that starts at the end is `one past` it, so `first` is what no gap counts as. */
  private distance(bytes: number, first: number): string {
    const { unit } = this;
    if (!unit) return bytes === 0 ? 'just' : counted(bytes, 'byte');
    const elements = first ? Math.floor(bytes / unit.size) + first : Math.ceil(bytes / unit.size);
    return elements === 1 ? 'one' : elements.toLocaleString('en');
  }

  private get isDynamic(): boolean {
    const { address } = this.object;
    return this.launch.kernel.sharedVariables.some((own) => own.address === address && own.declaration.size === 0);
  }

  private get objectName(): string {
    const { name } = this.object;
    const site = originOf(this.object)?.site();
    if (site) return `the allocation ${at(site)}`;
    // A buffer of a kernel that is launched by itself goes by its parameter's symbol.
    const parameter = /^_Z.*_param_(\d+)$/.exec(name ?? '')?.[1];
    if (parameter) return `parameter ${Number(parameter) + 1}'s buffer`;
    // The symbol of a variable inside a function holds the function's name too.
    if (name?.startsWith('_ZZ')) return withSourceNames(name).replace(/^.*::/, '');
    return name ? withSourceNames(name) : 'an allocation';
  }

  /** As in `the 1,000 floats allocated at main.cu:31`. */
  private get whole(): string {
    const { object, unit } = this;
    const amount = unit ? countOf(object.size / unit.size, unit.name) : counted(object.size, 'byte');
    if (this.isDynamic) return `the ${amount} of dynamic shared memory`;
    if (!originOf(object) && object.name) return `the ${amount} of ${this.objectName}`;
    const site = originOf(object)?.site();
    return `the ${amount} allocated${site ? ` ${at(site)}` : ''}`;
  }

  private get advice(): string {
    if (!this.isDynamic) return '';
    return `. The launch asked for ${counted(this.object.size, 'byte')}: the third value in <<<>>> counts bytes`;
  }
}

function countOf(count: number, typeName: string): string {
  const name = typeName.replace(/\b(const|volatile) /g, '');
  const isPlain = /^(unsigned |signed |long )*(float|double|int|char|short|long|bool)$/.test(name);
  return counted(count, isPlain ? name : `${name} element`);
}
