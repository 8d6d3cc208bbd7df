import { bytesOf, type Body, type Register } from '../../../emulator/index';
import type { Block, Declaration } from '../dwarf/info';
import type { Location } from '../dwarf/locations';
import { cached } from '../lazy';
import type { FunctionMap } from '../lines/function-map';
import { liveAt, writesOf } from './liveness';
import { registerNamed } from './registers';

type Certain = Exclude<Location, { kind: 'list' | 'register' }> | Register;

/** The registers that hold a variable at one time or another. */
function registersOf(location: Location | undefined, body: Body): Register[] {
  if (location?.kind === 'list')
    return [...new Set(location.ranges.flatMap((range) => registersOf(range.location, body)))];
  if (location?.kind === 'register') return [registerNamed(body, location.name, 0) ?? []].flat();
  return location?.kind === 'memory' ? loadedFrom(location.symbol, body) : [];
}

function loadedFrom(parameter: string, { instructions }: Body): Register[] {
  return instructions.flatMap(({ opcode, operands: [target, source] }) => {
    const from = opcode.startsWith('ld.param') && source?.kind === 'address' ? source.base : undefined;
    return from?.kind === 'variable' && from.name === parameter && target.kind === 'register' ? target : [];
  });
}

const declarationsIn = (block: Block): Declaration[] => [
  ...block.declarations(),
  ...block.children.flatMap(declarationsIn),
];
const owners = new WeakMap<Body, Map<Register, number>>();

function isShared(register: Register, body: Body, root: Block): boolean {
  const counts = cached(owners, body, () => {
    const found = new Map<Register, number>();
    for (const held of declarationsIn(root).flatMap(({ location }) => registersOf(location, body)))
      found.set(held, (found.get(held) ?? 0) + 1);
    return found;
  });
  return counts.get(register)! > 1;
}

/**
 * Where a variable certainly is. Our debug build keeps all of them in the stack. Plain `-G` moves them between
 * registers, describes that by ranges of text that ignore control flow, and deletes unused assignments without a trace.
 * So there we trust a variable that cannot change, and a register that the code has yet to read as this variable.
 */
export function certainLocation(declaration: Declaration, code: FunctionMap, index: number): Certain | undefined {
  const { location, fixed } = declaration;
  const { body } = code;
  if (location?.kind === 'constant') return fixed ? location : undefined;
  if (location?.kind === 'memory') {
    const isParameter = code.code.ptx.parameters.some(({ name }) => name === location.symbol);
    if (fixed || !isParameter || declaration.type().kind === 'struct') return location;
  }
  const registers = registersOf(location, body);
  const root = code.levelsAt(index).at(-1)!.blocks[0];
  const held = registers.filter((register) => {
    if (!fixed || registers.length > 1) return liveAt(body, register).has(index);
    const writes = writesOf(body, register);
    return writes.length === 1 && writes[0] < index;
  });
  if (held.length !== 1 || bytesOf(held[0].type) < declaration.type().size) return undefined;
  return (fixed && registers.length === 1) || !isShared(held[0], body, root) ? held[0] : undefined;
}
