import type { DefinedFunction } from '../../jit/analysis/frame-layout';
import type { Linker } from '../../jit/analysis/function-code';
import type { LocalArray } from '../../jit/analysis/local-arrays';
import { PARAMETERS } from '../../jit/state';
import { PtxError } from '../../ptx/error';
import type { PtxFunction, PtxModule, Relocation, Variable } from '../../ptx/syntax';
import { LIMITS } from '../limits';
import type { Machine } from '../machine';
import { isDynamic, type PlacedVariable } from '../memory/shared-memory';
import { DeviceFunction } from './device-function';
import { resolveNames } from './link';

/** What modules that are linked together have in common. */
interface Link {
  readonly chosen: ReturnType<typeof resolveNames>;
  readonly modules: Module[];
  /** These two hold what is not private to one module. */
  readonly functions: Map<string, DeviceFunction>;
  readonly variables: Map<string, PlacedVariable>;
  readonly frameAlignment: number;
}

function frameAlignmentOf(modules: readonly PtxModule[]): number {
  const variables = modules.flatMap((ptx) => [...ptx.functions.values()].flatMap(({ body }) => body?.variables ?? []));
  return variables.reduce((most, { space, alignment }) => (space === 'local' ? Math.max(most, alignment) : most), 16);
}

/** A PTX module on a device. */
export class Module implements Linker {
  /** Those that have a body, less the weak ones for which another module's copy was chosen. */
  readonly functions = new Map<string, DeviceFunction>();
  /** Global, constant and shared variables, also those declared inside a function or defined by another module. */
  readonly variables = new Map<string, PlacedVariable>();
  /** Those that it defines. Two functions may each declare a variable of one name. */
  private readonly placed = new Map<Variable, PlacedVariable>();

  private constructor(
    readonly ptx: PtxModule,
    private readonly machine: Machine,
    private readonly link: Link,
  ) {
    const isKept = (definition: PtxFunction | Variable): boolean =>
      definition.linkage === 'internal' || (link.chosen.get(definition.name) ?? definition) === definition;
    const declarations = [...ptx.variables.values()].filter(isKept);
    for (const definition of ptx.functions.values()) {
      if (!definition.body || !isKept(definition)) continue;
      declarations.push(...definition.body.variables.filter(({ space }) => space !== 'local' && space !== 'param'));
      this.define(definition as DefinedFunction);
    }
    for (const declaration of declarations) this.place(declaration);
  }

  /** @internal */
  static link(texts: readonly PtxModule[], machine: Machine): Module[] {
    const link: Link = {
      chosen: resolveNames(texts),
      modules: [],
      functions: new Map(),
      variables: new Map(),
      frameAlignment: frameAlignmentOf(texts),
    };
    for (const ptx of texts) link.modules.push(new Module(ptx, machine, link));
    for (const module of link.modules) module.bindVariables();
    return link.modules;
  }

  /** All that were linked together, with this one among them. */
  get linked(): readonly Module[] {
    return this.link.modules;
  }

  get frameAlignment(): number {
    return this.link.frameAlignment;
  }

  /** Frees its variables. Its code keeps its pcs, so that a finding can still name it. */
  unload(): void {
    for (const { address } of this.placed.values()) {
      const allocation = this.machine.global.find(address);
      if (allocation) this.machine.global.free(allocation);
    }
    const [placed, variables] = [[...this.placed], [...this.variables]];
    const redo = (): void => [this.placed, this.variables].forEach((map) => map.clear());
    const undo = (): void => {
      for (const [declaration, variable] of placed) this.placed.set(declaration, variable);
      for (const [name, variable] of variables) this.variables.set(name, variable);
    };
    redo();
    this.machine.recorder?.journal.record({ undo, redo });
  }

  /** Gives every variable its initial value again. */
  resetVariables(): void {
    for (const variable of this.placed.values()) {
      this.machine.global.markWritten(variable.address, variable.declaration.size);
      this.machine.global.bytes(variable.address, variable.declaration.size)?.fill(0);
      this.initialise(variable);
    }
  }

  /** @internal */
  placementOf(variable: Variable): PlacedVariable | undefined {
    const definition = this.ptx.variables.get(variable.name);
    return (
      this.placed.get(variable) ??
      (definition && (this.placed.get(definition) ?? this.link.variables.get(variable.name)))
    );
  }

  addressOf(variable: Variable): number | undefined {
    const address = this.placementOf(variable)?.address;
    return address !== undefined && variable.space === 'shared' ? address % 2 ** 32 : address;
  }

  get seed(): number | undefined {
    return this.machine.options.seed;
  }

  localArraysOf(code: DeviceFunction): readonly LocalArray[] {
    return this.machine.options.localArrays?.(code) ?? [];
  }

  functionNamed(name: string): DeviceFunction | undefined {
    return this.functions.get(name) ?? this.link.functions.get(name);
  }

  isSystemCall(name: string): boolean {
    return this.machine.systemCalls.has(name);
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
    if (this.link.chosen.get(definition.name) === definition) this.link.functions.set(definition.name, defined);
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
    if (this.link.chosen.get(name) === declaration) this.link.variables.set(name, placed);
  }

  /** An initial value can hold the address of another module's variable, so this waits until all are placed. */
  private bindVariables(): void {
    for (const declaration of this.ptx.variables.values()) {
      const placed = this.placementOf(declaration);
      if (placed && !this.variables.has(declaration.name)) this.variables.set(declaration.name, placed);
    }
    for (const variable of this.placed.values()) this.initialise(variable);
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
    const address = this.variables.get(symbol)?.address ?? this.functionNamed(symbol)?.entry;
    return address === undefined ? 0 : address + addend;
  }
}
