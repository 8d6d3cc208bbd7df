import { basename } from 'node:path';
import type { Warp, WatchHit } from '../../../emulator/index';
import type { Part, Value } from '../../symbols/index';
import { bufferElementAt } from '../inspection/allocations';
import { MemoryView } from '../inspection/memory';
import { leadingFrame, type Program } from '../inspection/program';
import { formatAddress, formatThread, hasLane } from '../lanes';
import type { WatchTarget } from './targets';

/** What one instruction of a warp did to one watched range. */
export interface Access {
  readonly warp: Warp;
  readonly pc: number;
  readonly hits: readonly WatchHit[];
}

/** What a call such as `cudaMemcpy` did to one watched range. */
export interface Copy extends Pick<WatchHit, 'address' | 'size' | 'write' | 'before' | 'after' | 'unwritten'> {
  readonly call: string;
  readonly file?: string;
  readonly line?: number;
}

type Bytes = Pick<WatchHit, 'address' | 'before' | 'after' | 'unwritten'>;
type Element = Omit<Part, 'offset'> & { readonly address: number };
/** Finds what the program calls a range of memory. */
type Namer = (address: number, size: number) => Value | undefined;

function rawElement(address: number, size: number, { name }: WatchTarget): Element {
  return {
    name: `${size} byte${size === 1 ? '' : 's'} at ${formatAddress(address)}${name ? ` in ${name}` : ''}`,
    ...{ typeName: '', address, size },
    text: (bytes, unwritten) =>
      unwritten?.every(Boolean) ? '<uninitialized>' : `0x${Buffer.from(bytes).reverse().toString('hex')}`,
  };
}

/** The watched elements that a range overlaps: of the type that the user gave, under the program's own names. */
function elementsOf({ symbols }: Program, target: WatchTarget, from: number, size: number, namer?: Namer): Element[] {
  const [start, end] = [Math.max(from, target.address), Math.min(from + size, target.address + target.size)];
  const found = target.type ? undefined : namer?.(start, end - start);
  const { type, address: base = target.address, name = '' } = found ? { ...found.storage, name: found.name } : target;
  const parts = type ? symbols.partsOf(name, type, start - base, end - base) : [];
  if (parts.length === 0) return [rawElement(start, end - start, target)];
  return parts.map((part) => {
    const address = base + part.offset;
    const known = found ? undefined : namer?.(address, part.size);
    const same = known?.memory?.size === part.size && known.typeName.replace(/^const /, '') === part.typeName;
    return { ...part, address, name: same ? known.name : part.name };
  });
}

/** `rest` gives the bytes of the element that no access covers. */
function valuesOf(element: Element, accesses: readonly Bytes[], write: boolean, rest: Uint8Array): string {
  const gather = (field: 'before' | 'after' | 'unwritten', base: ArrayLike<number>): Uint8Array => {
    const bytes = new Uint8Array(element.size);
    bytes.set(base);
    for (const { address, [field]: own } of accesses) {
      const offset = address - element.address;
      if (own) bytes.set(own.subarray(Math.max(0, -offset), element.size - offset), Math.max(0, offset));
    }
    return bytes;
  };
  const old = element.text(gather('before', rest), gather('unwritten', []));
  return write ? `${old} → ${element.text(gather('after', rest))}` : old;
}

export const placeText = (path: string | undefined, line: number | undefined): string =>
  path && line ? ` at ${basename(path)}:${line}` : '';

/**
 * A line for each element that some lanes touched, as in `block (0,0,0) thread (7,3,0) wrote tile[3][7] at a.cu:9:
 * 0 → 42`. Lanes that share an element share a line, since the two values are from before and after them all.
 * `brief` describes only the last of them, and saves the search for a better name.
 */
export function describeHits(
  program: Program,
  { warp, pc, hits }: Access,
  lanes: number,
  target: WatchTarget,
  brief = false,
): string[] {
  const chosen = hits.filter(({ lane }) => hasLane(lanes, lane)).slice(brief ? -1 : 0);
  const stack = program.stack(warp, chosen[0].lane, pc);
  const { source } = leadingFrame(stack);
  const lines = new Map<string, string>();
  for (const { lane, address, size, read, write } of chosen) {
    const namer: Namer = (at, length) =>
      program.symbols.valueAt(warp, lane, at, length) ?? bufferElementAt(program, stack[0], at, length);
    // Each thread has its own register or local, though the addresses are the same.
    const sharing = hits.filter((other) => other.write === write && (!target.frame || other.lane === lane));
    // A write by a lane that was not asked about still has its part in the new value.
    const peers = write ? sharing : sharing.filter((other) => hasLane(lanes, other.lane));
    for (const element of elementsOf(program, target, address, size, brief || target.frame ? undefined : namer)) {
      const verb = write ? (read ? 'updated' : 'wrote') : 'read';
      const key = `${target.frame && lane} ${verb} ${element.name}`;
      if (lines.has(key)) continue;
      const all = peers.filter((peer) => overlaps(peer, element));
      const who = formatThread(warp, lane) + (all.length > 1 ? ` and ${all.length - 1} more together` : '');
      const rest = new MemoryView(program.device, warp, lane).read(element.address, element.size);
      const values = valuesOf(element, all, write, rest);
      lines.set(key, `${who} ${verb} ${element.name}${placeText(source?.path, source?.line)}: ${values}`);
    }
  }
  return [...lines.values()];
}

/** Of a range, it shows the first element that changed, or else the first. */
export function describeCopy(program: Program, copy: Copy, target: WatchTarget): string {
  const { call, address, size, write, before, after } = copy;
  const first = address + Math.max(0, write ? before.findIndex((byte, i) => byte !== after[i]) : 0);
  const namer: Namer = (at, length) => bufferElementAt(program, undefined, at, length);
  const [element] = elementsOf(program, target, first, 1, namer);
  const rest = new MemoryView(program.device).read(element.address, element.size);
  const what = size > element.size ? `${size} watched bytes, among them ${element.name},` : element.name;
  const values = valuesOf(element, [copy], write, rest);
  return `${call} ${write ? 'wrote' : 'read'} ${what}${placeText(copy.file, copy.line)}: ${values}`;
}

export function overlaps(a: { address: number; size: number }, b: { address: number; size: number }): boolean {
  return a.address < b.address + b.size && b.address < a.address + a.size;
}
