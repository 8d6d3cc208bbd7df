import { UserError } from '../../errors';
import { GdbRefusal, quote } from '../../host/index';
import type { Value, Viewpoint } from '../../symbols/index';
import { fact, renamed } from '../inspection/values';
import { formatAddress } from '../lanes';
import { isDeviceOnly, type HostPlace } from './place';
import { deviceValue, HostValue, type Origin, type VariableObject } from './values';

const LITERAL = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const ASSIGNS = /(?<![=!<>])=(?!=)|<<=|>>=|\+\+|--/;
const DEREFERENCES = /\[|->|(^|[^\w\s)\]])\s*\*/;
/** A variable, and the members and elements that follow it. */
const PATH = /(?<![\w.$>'"]|::)[A-Za-z_]\w*(?:(?:\.|->)\w+|\[\w+\])*|(?<=[^-]>)[A-Za-z_]\w*/g;
const PATH_STEP = /^\w+|(?:\.|->)\w+|\[\w+\]/g;

/** The host has a stand-in for each of these, which holds nothing. */
function deviceVariables({ program, cuda }: HostPlace): Set<string> {
  const variables = (['global', 'const'] as const).flatMap((space) => program.viewpoint().variables(space));
  return new Set(variables.flatMap(({ name, memory }) => (memory && isDeviceOnly(cuda, memory.address) ? name : [])));
}

/** False says that gdb can evaluate it alone. */
export function mayReadDevice(place: HostPlace, text: string): boolean {
  const variables = deviceVariables(place);
  return DEREFERENCES.test(text) || (text.match(/\w+/g) ?? []).some((word) => variables.has(word));
}

/** One call in a host thread. It is valid until the process runs again. */
export class HostFrame implements Viewpoint, Origin {
  private readonly scope: string;

  constructor(
    readonly place: HostPlace,
    /** gdb's numbers. */
    readonly thread: number,
    readonly level: number,
    /** Gains the name of each variable object that is made, for its owner to delete. */
    private readonly objects: string[],
  ) {
    this.scope = `--thread ${thread} --frame ${level}`;
  }

  parameters(): Value[] {
    return this.names(true).map((name) => this.variable(name));
  }

  /** The parameters, then the variables in scope. */
  locals(): Value[] {
    return [...new Set([...this.names(true), ...this.names(false)])].map((name) => this.variable(name));
  }

  /** The device's, as from any other frame. */
  variables(space: 'shared' | 'global' | 'const'): Value[] {
    return this.device.variables(space);
  }

  /** gdb evaluates it, unless it reads device memory. Then the host's variables are filled in for the device to. */
  evaluate(text: string, options?: { assign?: boolean }): Value {
    if (!options?.assign && ASSIGNS.test(text.replace(LITERAL, '')))
      throw new UserError('An assignment is not allowed here.');
    const forDevice = this.forDevice(text);
    if (forDevice) return { ...renamed(this.device.evaluate(forDevice, options), text), expression: text };
    const value = new HostValue(text, text, this.create(text), this);
    // To take its address would be to carry it out again.
    const address = ASSIGNS.test(text) ? 0 : Number(this.number(`&(${text})`));
    if (!isDeviceOnly(this.place.cuda, address)) return value;
    const found = deviceValue(this.place, value.typeName, address);
    if (!found) throw new UserError(`${text} is in device memory, and the device code has no type ${value.typeName}.`);
    return renamed(found, text);
  }

  complete(text: string): { start: number; names: string[] } {
    const [typed] = /\w*$/.exec(text)!;
    const start = text.length - typed.length;
    const owner = /([\w.[\]]+(?:->[\w.[\]]+)*)(?:\.|->)$/.exec(text.slice(0, start))?.[1];
    const parent = owner === undefined ? undefined : this.variable(owner);
    const names = parent
      ? parent.children(0, parent.indexed ? 0 : undefined).map(({ name }) => name)
      : [...this.names(true), ...this.names(false), ...this.device.complete(text).names];
    return { start, names: [...new Set(names)].filter((name) => name.startsWith(typed)).sort() };
  }

  create(expression: string): VariableObject {
    try {
      const object = this.place.inferior.gdb.ask<VariableObject>(`-var-create ${this.scope} - * ${quote(expression)}`);
      this.objects.push(object.name);
      if (object.value !== '') return object;
    } catch (error) {
      if (!(error instanceof GdbRefusal)) throw error;
    }
    // Only this command gives the reason.
    const { value } = this.plain(expression, 'ask')!;
    return { name: '', numchild: '0', value };
  }

  number(expression: string): bigint | undefined {
    const digits = this.plain(`(unsigned long long)(${expression})`, 'attempt')?.value;
    return digits && /^\d+$/.test(digits) ? BigInt(digits) : undefined;
  }

  private get device(): Viewpoint {
    return this.place.program.viewpoint();
  }

  private plain(expression: string, how: 'ask' | 'attempt'): { value: string } | undefined {
    try {
      return this.place.inferior.gdb[how](`-data-evaluate-expression ${this.scope} ${quote(expression)}`);
    } catch (error) {
      if (!(error instanceof GdbRefusal) || !error.message.includes('may-call-functions')) throw error;
      throw new GdbRefusal("An expression cannot call the program's functions.");
    }
  }

  /** The compiler's own variables, such as the bounds of a range loop, begin with two underscores. */
  private names(parameters: boolean): string[] {
    type Answer = { variables: { name: string; arg?: string }[] };
    const { variables = [] } =
      this.place.inferior.gdb.attempt<Answer>(`-stack-list-variables ${this.scope} --no-values`) ?? {};
    return variables.flatMap(({ name, arg }) => (Boolean(arg) === parameters && !/^__|@/.test(name) ? name : []));
  }

  private variable(name: string): Value {
    try {
      return new HostValue(name, name, this.create(name), this);
    } catch (error) {
      if (error instanceof GdbRefusal) return fact(name, `<${error.message}>`);
      throw error;
    }
  }

  /** Undefined if the expression reads nothing of the device's. */
  private forDevice(text: string): string | undefined {
    const locals = new Set([...this.names(true), ...this.names(false)]);
    const onDevice = deviceVariables(this.place);
    const dereferences = DEREFERENCES.test(text);
    let reads = dereferences && (text.match(/\b0x[\da-f]+/gi) ?? []).some((hex) => this.isDeviceOnly(Number(hex)));
    const fill = (path: string): string => {
      const steps: string[] = path.match(PATH_STEP)!;
      const rest = (from: number): string =>
        steps
          .slice(from)
          .join('')
          .replace(/(?<=\[)[A-Za-z_]\w*/g, fill);
      if (onDevice.has(steps[0]) && !locals.has(steps[0])) return ((reads = true), steps[0] + rest(1));
      for (let length = 1; length <= steps.length; length++) {
        const value = this.variable(steps.slice(0, length).join(''));
        const isPointer = this.isDeviceOnly(value.pointsTo);
        // A path that ends at the pointer may be compared or assigned to, which is the host's affair.
        reads ||= isPointer && (length < steps.length || (dereferences && text.trim() !== path));
        if (isPointer) return `((${value.typeName})${formatAddress(value.pointsTo!)})${rest(length)}`;
        if (length === steps.length && /^(-?[\d.]|true$|false$)/.test(value.text())) return literalOf(value);
      }
      return path;
    };
    const filled = text.replace(PATH, fill);
    return reads ? filled : undefined;
  }

  private isDeviceOnly(address: number | undefined): boolean {
    return address !== undefined && isDeviceOnly(this.place.cuda, address);
  }
}

function literalOf(value: Value): string {
  const [text] = value.text().split(' ');
  const type = /\b(float|double|unsigned int)$/.exec(value.typeName)?.[1];
  return type ? `((${type})${text})` : `(${text})`;
}
