import { RESERVED_SHARED } from './address-map';
import type { Emitter, LaneValue, WarpValue } from './emitter';
import { Int } from './values/int';
import { Word } from './values/word';

const laneBit = (machine: Emitter): Word => machine.laneValue('lanemask_eq');
const lanesBelow = (machine: Emitter): Word => laneBit(machine).sub(1);
const lanesUpTo = (machine: Emitter): Word => lanesBelow(machine).or(laneBit(machine));

const DERIVED: Readonly<Record<string, (machine: Emitter) => Word | Int>> = {
  lanemask_lt: lanesBelow,
  lanemask_le: lanesUpTo,
  lanemask_ge: (machine) => lanesBelow(machine).not(),
  lanemask_gt: (machine) => lanesUpTo(machine).not(),
  reserved_smem_offset_begin: () => Word.of(RESERVED_SHARED.address),
  reserved_smem_offset_end: () => Word.of(RESERVED_SHARED.address + RESERVED_SHARED.size),
  reserved_smem_offset_cap: () => Word.of(RESERVED_SHARED.size),
  reserved_smem_offset_0: () => Word.of(RESERVED_SHARED.address),
  reserved_smem_offset_1: () => Word.of(RESERVED_SHARED.address + RESERVED_SHARED.size / 2),
  current_graph_exec: () => Int.constant(0, true),
  nwarpid: () => Word.of(48),
  clock: (machine) => machine.clock().low,
  clock_hi: (machine) => machine.clock().high!,
  clock64: (machine) => machine.clock(),
  globaltimer: (machine) => machine.clock(),
  globaltimer_lo: (machine) => machine.clock().low,
  globaltimer_hi: (machine) => machine.clock().high!,
};

/** Unused fourth elements, counters that no profiler has started, and registers that no driver has set. */
const ZERO = /^(?:n?(?:tid|ctaid)\.w|pm[0-7](?:_64)?|envreg(?:0|[3-9]|[12]\d|3[01]))$/;

function lookUp(name: string, machine: Emitter): Word | Int | undefined {
  if (/^(tid\.[xyz]|laneid|lanemask_eq)$/.test(name)) return machine.laneValue(name as LaneValue);
  if (/^((ntid|n?ctaid)\.[xyz]|warpid|n?smid|gridid|envreg[12]|(dynamic|total)_smem_size)$/.test(name)) {
    return machine.warpValue(name as WarpValue);
  }
  if (Object.hasOwn(DERIVED, name)) return DERIVED[name](machine);
  return ZERO.test(name) ? Word.of(0) : undefined;
}

export function specialRegister(name: string, machine: Emitter): Int | undefined {
  const value = lookUp(name.slice(1), machine);
  return value instanceof Word ? Int.fromWords([value]) : value;
}
