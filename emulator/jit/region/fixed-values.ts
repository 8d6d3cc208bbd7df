import { Refusal, type Access, type Emitter, type LaneValue, type WarpValue } from '../../isa/emitter';
import { Int } from '../../isa/values/int';
import type { Word } from '../../isa/values/word';
import type { Variable } from '../../ptx/syntax';
import type { FunctionCode } from '../analysis/function-code';
import { hasNativeFma } from '../native-fma';
import { ARRAY_ADDRESSES, PARAMETERS, ROWS, STATE, WARP } from '../state';
import { invariant, row, STACK_POINTER } from './cells';

/** The part of an emitter that needs no place in a basic block: values that are fixed throughout a call. */
export class FixedValues implements Pick<Emitter, 'nativeFma' | 'addressOf' | 'warpValue' | 'laneValue'> {
  constructor(protected readonly code: FunctionCode) {}

  get nativeFma(): boolean {
    return hasNativeFma();
  }

  addressOf(symbol: Variable | string): Int {
    const { frame, linker } = this.code;
    const offset = typeof symbol === 'string' ? undefined : frame.variableOffsets.get(symbol);
    if (offset !== undefined) return Int.fromWords([STACK_POINTER.add(offset)]).widen();
    const array = [...this.code.arrays.keys()].indexOf(symbol as Variable);
    if (array >= 0) return Int.fromWords([invariant('fixed', ARRAY_ADDRESSES.start + 4 * array)]).widen();
    const parameter = this.code.parameters.find(({ declaration }) => declaration === symbol);
    if (parameter) return Int.constant(PARAMETERS.address + parameter.offset, true);
    const address = typeof symbol === 'string' ? linker.functionNamed(symbol)?.entry : linker.addressOf(symbol);
    if (address === undefined) throw notDefined(typeof symbol === 'string' ? symbol : symbol.name);
    return Int.constant(address, true);
  }

  warpValue(name: WarpValue): Word {
    return name in WARP
      ? invariant('warp', WARP[name as keyof typeof WARP])
      : invariant('fixed', STATE[name as keyof typeof STATE]);
  }

  laneValue(name: LaneValue): Word {
    return name === 'laneid' || name === 'lanemask_eq' ? row('fixed', ROWS[name]) : row('warp', WARP[name]);
  }

  /** Defined if the access names a place among the kernel's parameters. */
  protected parameterOffset({ address, bytes }: Access): number | undefined {
    const { low, high } = address.sub(PARAMETERS.address);
    const offset = high?.constant === 0 ? (low.constant ?? -1) : -1;
    return offset >= 0 && offset % bytes === 0 && offset + bytes <= this.code.parameterBytes ? offset : undefined;
  }
}

export function parameterWords(offset: number, bytes: number): Word[] {
  return readWords(offset, bytes, (word) => invariant('fixed', PARAMETERS.physical + 4 * word));
}

export function notDefined(name: string): Refusal {
  return new Refusal(`${name} is declared but not defined in this module, and warpstep does not provide it`);
}

/** What an aligned load gives, from a way to read whole words. */
export function readWords(offset: number, bytes: number, word: (index: number) => Word): Word[] {
  if (bytes < 4) return [word(offset >> 2).field(8 * (offset & 3), 8 * bytes)];
  return Array.from({ length: bytes / 4 }, (_, i) => word((offset >> 2) + i));
}
