import type { Body, Instruction, Variable } from '../../../emulator/index';
import type { Block, Declaration } from '../dwarf/info';
import { Unknown } from '../expression/error';
import { fromBits, inMemory, referent, unknown, type Operand } from '../expression/operand';
import { addressesOf } from '../expression/sweep';
import { oncePerThread } from '../expression/thread';
import { cached, lazy } from '../lazy';
import type { FunctionMap, Level } from '../lines/function-map';
import { isScalar, type Type } from '../types';
import { certainLocation } from './certainty';
import { registerOperand } from './registers';
import { declaredType, staticsOf } from './statics';

/** Where a frame is. */
export interface Site {
  readonly code: FunctionMap;
  readonly pc: number;
  /** Of the instruction. */
  readonly index: number;
  readonly level: Level;
}

export interface Local {
  readonly name: string;
  /** The same for a variable in every lane and at every place. */
  readonly key: object;
  readonly parameter: boolean;
  readonly line: number;
  /** The PTX name of a `static` or `__shared__` variable. */
  readonly static?: string;
  readonly operand: () => Operand;
}

function inFrame(type: Type, symbol: string, offset: number): Operand {
  let last: { launch: object; stack: number; address: number } | undefined;
  const address = oncePerThread(({ frame }) => {
    const { stack, warp } = frame;
    // A condition asks in every warp, and nearly always gets the same answer.
    if (last?.stack === stack && last.launch === warp.block.launch) return last.address;
    const base = frame.addressOf(symbol);
    if (base === undefined) throw new Unknown(`The compiler did not keep ${symbol}`, 'unavailable');
    last = { launch: warp.block.launch, stack, address: frame.pointerTo(base + offset) };
    return last.address;
  });
  return inMemory(type, address, false, () => addressesOf(address, true));
}

function operandOf(declaration: Declaration, site: Site): Operand {
  const { code, index, pc } = site;
  const [name, type] = [declaration.name, declaration.type()];
  const unavailable = (why: string): Operand =>
    unknown(type, new Unknown(`'${name}' is unavailable: ${why}`, 'unavailable'));
  if (index < code.bodyStart()) return unavailable('the function has not stored its parameters yet');
  const location = certainLocation(declaration, code, index);
  if (location?.kind === 'memory') return inFrame(type, location.symbol, location.offset);
  if (location?.kind === 'constant' && isScalar(type)) return fromBits(type, location.bits);
  if (location?.kind === 'register' && isScalar(type) && code.code.mayBeSet(location, pc))
    return registerOperand(code, location, pc, type);
  return unavailable('this build does not say for certain where it is. Let warpstep build the sources');
}

/** The offset in the stack frame that an instruction stores to, or takes the address of. */
function slotOf({ opcode, operands: [first, second, third] }: Instruction): number | undefined {
  if (opcode.startsWith('st.') && first?.kind === 'address' && 'name' in first.base && first.base.name === '%SP')
    return Number(first.offset);
  const isAddress = opcode.startsWith('add.') && second?.kind === 'register' && second.name.startsWith('%SP');
  return isAddress && third?.kind === 'integer' ? Number(third.value) : undefined;
}

/** The instruction after which a stack variable has its first value: a store to it, or a call that is given it. */
function firstWrite(body: Body, block: Block, { location, type }: Declaration): number | undefined {
  if (location?.kind !== 'memory') return undefined;
  const end = location.offset + type().size;
  let escaped = false;
  for (let index = block.start; index < block.end; index++) {
    const instruction = body.instructions[index];
    const slot = slotOf(instruction);
    escaped ||= slot !== undefined && slot >= location.offset && slot < end;
    if (escaped && /^(st\.(?!param)|call)/.test(instruction.opcode)) return index;
  }
  return undefined;
}

const initialisers = new WeakMap<Declaration, { index: number | undefined }>();

/** DWARF gives a variable its whole block, so we go by its line and, within that line, by its initialiser. */
function isDeclared(declaration: Declaration, block: Block, { code, index, level }: Site): boolean {
  const { source, instance } = level;
  const write = cached(initialisers, declaration, () => ({ index: firstWrite(code.body, block, declaration) })).index;
  if (write !== undefined && index > write) return true;
  const writtenAt =
    write === undefined ? undefined : code.levelsAt(write).find((at) => at.instance === instance)?.source;
  if (writtenAt && writtenAt.line <= declaration.line) return false;
  if (!source || source.path !== code.module.pathOf(declaration.file ?? 0)) return write === undefined;
  if (source.line !== declaration.line || declaration.location?.kind === 'memory')
    return source.line > declaration.line;
  return certainLocation(declaration, code, index) !== undefined;
}

/** Without DWARF there are still the parameters and local arrays that the PTX declares. */
export function declaredInPtx({ code, body }: FunctionMap): Local[] {
  const own = body.variables.filter(({ space, name }) => space === 'local' && !name.startsWith('__local_depot'));
  const parameters = code.ptx.parameters.filter((parameter): parameter is Variable => parameter.kind === 'variable');
  return [...parameters, ...own].map((variable) => ({
    name: variable.name.replace(`${code.name}_param_`, 'param_'),
    key: variable,
    parameter: variable.space === 'param',
    line: variable.line,
    operand: () => inFrame(declaredType(variable), variable.name, 0),
  }));
}

/** Outermost first, so that a later one hides an earlier one of the same name. */
export function localsAt(site: Site): Local[] {
  const { code, level } = site;
  if (level.blocks.length === 0) return level.instance === code.instance ? declaredInPtx(code) : [];
  const statics = staticsOf(code.module);
  return level.blocks.flatMap((block) => {
    const locals = block.declarations().flatMap((declaration): Local[] => {
      const { name, parameter, line, location } = declaration;
      const symbol = location?.kind === 'memory' && statics.has(location.symbol) ? location.symbol : undefined;
      if (!parameter && !(symbol ? line <= (level.source?.line ?? line) : isDeclared(declaration, block, site)))
        return [];
      const operand = lazy(() => referent(operandOf(declaration, site)));
      return [{ name, key: declaration, parameter, line, static: symbol, operand }];
    });
    return locals.sort((a, b) => Number(b.parameter) - Number(a.parameter) || (a.parameter ? 0 : a.line - b.line));
  });
}
