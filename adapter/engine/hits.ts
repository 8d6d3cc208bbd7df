import { basename } from 'node:path';
import type { Warp, WatchHit } from '../../emulator/index';
import type { Value } from '../symbols/index';
import { bufferElementAt } from './allocations';
import { formatAddress, formatThread, hasLane } from './lanes';
import { leadingFrame, type Program } from './program';
import type { WatchTarget } from './watchpoints';

/** The part of an access that is watched, and how to print it as it was before and after. */
interface Element {
  readonly name: string;
  text(accessed: Uint8Array): string;
}

/** What one instruction of a warp did to one watched range. */
interface Access {
  readonly warp: Warp;
  readonly pc: number;
  readonly hits: readonly WatchHit[];
}

/**
 * A line for each element that these lanes touched, as in `block (0,0,0) thread (7,3,0) wrote tile[3][7] at a.cu:9:
 * 0 → 42`. Lanes with the same address share a line, since the two values are from before and after them all.
 */
export function describeHits(program: Program, access: Access, lanes: number, target: WatchTarget): string[] {
  const chosen = access.hits.filter((hit) => hasLane(lanes, hit.lane));
  const firsts = chosen.filter((hit) => hit === chosen.find(({ address }) => address === hit.address));
  return firsts.map((hit) => describeHit(program, access, hit, target));
}

function describeHit(program: Program, { warp, pc, hits }: Access, hit: WatchHit, target: WatchTarget): string {
  const stack = program.stack(warp, hit.lane, pc);
  const { source } = leadingFrame(stack);
  const address = Math.max(hit.address, target.address);
  const size = Math.min(hit.address + hit.size, target.address + target.size) - address;
  const value =
    program.symbols.valueAt(warp, hit.lane, address, size) ?? bufferElementAt(program, stack, address, size);
  const element = (value && typedElement(value, warp, hit)) ?? rawElement(address, size, hit, target);
  const place = source ? ` at ${basename(source.path)}:${source.line}` : '';
  const verb = hit.write ? (hit.read ? 'updated' : 'wrote') : 'read';
  const values = hit.write ? `${element.text(hit.before)} → ${element.text(hit.after)}` : element.text(hit.before);
  const others = hits.filter((other) => other.address === hit.address).length - 1;
  return `${formatThread(warp, hit.lane)}${others > 0 ? ` and ${others} more` : ''} ${verb} ${element.name}${place}: ${values}`;
}

/** Far more than one access moves. A value that is larger holds the access but does not describe it. */
const LARGEST_ELEMENT = 256;

function typedElement(value: Value, warp: Warp, hit: WatchHit): Element | undefined {
  const { memory } = value;
  if (!memory || memory.size > LARGEST_ELEMENT) return undefined;
  const bytes = warp.read(hit.lane, memory.address, memory.size);
  if (!bytes) return undefined;
  const offset = hit.address - memory.address;
  return {
    name: value.expression ?? value.name,
    text(accessed): string {
      bytes.set(accessed.subarray(Math.max(0, -offset), memory.size - offset), Math.max(0, offset));
      return value.textOf(bytes);
    },
  };
}

function rawElement(address: number, size: number, hit: WatchHit, target: WatchTarget): Element {
  const offset = address - hit.address;
  const within = target.name === undefined ? '' : ` in ${target.name}`;
  return {
    name: `${size} byte${size === 1 ? '' : 's'} at ${formatAddress(address)}${within}`,
    text: (accessed) =>
      `0x${Buffer.from(accessed.subarray(offset, offset + size))
        .reverse()
        .toString('hex')}`,
  };
}
