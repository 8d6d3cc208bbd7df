import { bytesOf, type Register } from '../../../emulator/index';
import type { Declaration } from '../dwarf/info';
import type { Location } from '../dwarf/locations';
import type { FunctionMap } from '../lines/function-map';
import { mentions, registerNamed } from './registers';

interface Place {
  readonly code: FunctionMap;
  readonly index: number;
}

type Certain = Exclude<Location, { kind: 'list' | 'register' }> | Register;

function writesOf({ body }: FunctionMap, register: Register): number[] {
  return body.instructions.flatMap(({ operands: [target] }, index) =>
    target?.kind !== 'address' && mentions(target, register) ? index : [],
  );
}

/** Whether control can only reach `to` by running straight on from `from`. */
function isStraight({ body }: FunctionMap, from: number, to: number): boolean {
  return !body.instructions.some(({ operands: [target] }, index) => {
    return target?.kind === 'label' && from < target.index && target.index <= to && (index < from || index >= to);
  });
}

/**
 * Where a variable certainly is. Our debug build keeps all of them in memory. Plain `-G` moves them between registers
 * and describes that by ranges of text, which say nothing of the path that a thread took through the text.
 */
export function certainLocation(declaration: Declaration, { code, index }: Place): Certain | undefined {
  let { location } = declaration;
  let since = 0;
  const listed = location?.kind === 'list';
  if (location?.kind === 'list') {
    const indexOf = (label: string): number => code.body.labels.get(label)?.index ?? NaN;
    const range = location.ranges.findLast(({ start, end }) => indexOf(start) <= index && index < indexOf(end));
    if (!range || !isStraight(code, indexOf(range.start), index)) return undefined;
    [location, since] = [range.location, indexOf(range.start)];
  }
  if (location?.kind !== 'register') return location?.kind === 'list' ? undefined : location;
  const register = registerNamed(code.body, location.name, index);
  if (!register || bytesOf(register.type) < declaration.type().size) return undefined;
  const writes = writesOf(code, register);
  const holds = listed
    ? !writes.some((write) => since <= write && write < index)
    : writes.length === 1 && writes[0] < index;
  return holds ? register : undefined;
}
