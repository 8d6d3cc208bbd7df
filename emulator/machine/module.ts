import type { DefinedFunction } from '../jit/frame-layout';
import type { Linker } from '../jit/function-code';
import { PARAMETERS } from '../jit/state';
import { PtxError } from '../ptx/error';
import type { PtxModule, Relocation, Variable } from '../ptx/syntax';
import { DeviceFunction } from './device-function';
import { LIMITS } from './limits';
import type { Machine } from './machine';
import { isDynamic, type PlacedVariable } from './shared-memory';
import { SYSTEM_CALLS } from './system-calls';

/** A PTX module on a device. */
export class Module implements Linker {
  /** Those that have a body. */
  readonly functions = new Map<string, DeviceFunction>();
  /** Global, constant and shared variables, also those declared inside a function. */
  readonly variables = new Map<string, PlacedVariable>();
  readonly frameAlignment: number = 16;
  /** Two functions may each declare a variable of one name. */
  private readonly placed = new Map<Variable, PlacedVariable>();

  constructor(
    readonly ptx: PtxModule,
    private readonly machine: Machine,
  ) {
    const declarations = [...ptx.variables.values()];
    for (const definition of ptx.functions.values()) {
      if (!definition.body) continue;
      for (const variable of definition.body.variables) {
        if (variable.space === 'local') this.frameAlignment = Math.max(this.frameAlignment, variable.alignment);
        else if (variable.space !== 'param') declarations.push(variable);
      }
      this.define(definition as DefinedFunction);
    }
    for (const declaration of declarations) this.place(declaration);
    for (const variable of this.placed.values()) this.initialise(variable);
  }

  /** Gives every variable its initial value again. */
  resetVariables(): void {
    for (const variable of this.placed.values()) {
      this.machine.global.bytes(variable.address, variable.declaration.size)?.fill(0);
      this.initialise(variable);
    }
  }

  /** @internal */
  placementOf(variable: Variable): PlacedVariable | undefined {
    const definition = this.ptx.variables.get(variable.name);
    return this.placed.get(variable) ?? (definition && this.placed.get(definition));
  }

  addressOf(variable: Variable): number | undefined {
    const address = this.placementOf(variable)?.address;
    return address !== undefined && variable.space === 'shared' ? address % 2 ** 32 : address;
  }

  functionNamed(name: string): DeviceFunction | undefined {
    return this.functions.get(name);
  }

  isSystemCall(name: string): boolean {
    return SYSTEM_CALLS.has(name);
  }

  private define(definition: DefinedFunction): void {
    const defined = this.machine.code.add(definition.body, (entry) => new DeviceFunction(definition, entry, this));
    if (defined.parameterBytes > PARAMETERS.size) {
      throw new PtxError(
        `the parameters of ${definition.name} exceed ${PARAMETERS.size} bytes`,
        this.ptx.name,
        definition,
      );
    }
    this.functions.set(definition.name, defined);
  }

  private place(declaration: Variable): void {
    const { name, space, size, linkage } = declaration;
    if (linkage === 'extern' && !(space === 'shared' && isDynamic(declaration))) return;
    if (space === 'const' && size > LIMITS.constantBytes) {
      throw new PtxError(
        `${name} is larger than constant memory, which holds ${LIMITS.constantBytes} bytes`,
        this.ptx.name,
        declaration,
      );
    }
    const address =
      space === 'shared'
        ? this.machine.shared.addressFor(declaration)
        : this.machine.global.allocate(size, { name, space: space as 'global' | 'const', zeroed: true })?.address;
    if (address === undefined)
      throw new PtxError(`the device has no room for the ${size} bytes of ${name}`, this.ptx.name, declaration);
    const placed = { declaration, address };
    this.placed.set(declaration, placed);
    this.variables.set(name, placed);
  }

  private initialise({ declaration: { initial, size }, address }: PlacedVariable): void {
    if (!initial) return;
    const bytes = this.machine.global.bytes(address, size)!;
    bytes.set(initial.bytes);
    for (const relocation of initial.relocations) {
      const value = BigInt(this.target(relocation)) >> BigInt(8 * relocation.byte);
      for (let i = 0; i < relocation.size; i++) bytes[relocation.offset + i] = Number((value >> BigInt(8 * i)) & 255n);
    }
  }

  /** A symbol that is not defined here is null, which is a fault only for the thread that uses it. */
  private target({ symbol, addend }: Relocation): number {
    const address = this.variables.get(symbol)?.address ?? this.functions.get(symbol)?.entry;
    return address === undefined ? 0 : address + addend;
  }
}
