import type { Allocation } from '../../../emulator/index';
import { originOf, type ApiFailure, type UnwrittenCopy } from '../../host/index';
import { displayName } from '../../symbols/index';
import { counted, type Finding } from '../findings';

export function describeApiFailure({ severity, message, kernel, file, line }: ApiFailure): Finding {
  const name = kernel === undefined ? undefined : displayName(kernel);
  return { kind: 'api-error', severity, message, count: 1, kernel: name, file, line, related: [] };
}

export function describeUnwrittenCopy({ call, source, stretch, site }: UnwrittenCopy): Finding {
  const offset = stretch.address - source.address;
  const what =
    stretch.size === source.size
      ? `all ${counted(source.size, 'byte')}`
      : `${counted(stretch.size, 'byte')}, from byte ${offset.toLocaleString('en')},`;
  const made = originOf(source)?.site();
  return {
    kind: 'uninitialized-value',
    severity: 'warning',
    message: `${call} copies unwritten memory to the host: nothing has written ${what} of the allocation`,
    count: 1,
    ...site,
    related: made ? [{ message: `${counted(source.size, 'byte')} allocated here`, ...made }] : [],
  };
}

/** One for each line of the user's that allocated something still alive. What a library keeps is the library's own. */
export function describeLeaks(allocations: Iterable<Allocation>): Finding[] {
  const byLine = new Map<string, { call: string; file: string; line: number; count: number; bytes: number }>();
  for (const allocation of allocations) {
    const origin = originOf(allocation);
    const site = origin?.isUsers() ? origin.site() : undefined;
    if (!site) continue;
    const key = `${site.file}:${site.line}`;
    const { count = 0, bytes = 0 } = byLine.get(key) ?? {};
    byLine.set(key, { call: origin!.call, ...site, count: count + 1, bytes: bytes + allocation.size });
  }
  return Array.from(byLine.values(), ({ call, file, line, count, bytes }) => {
    const message = `${counted(bytes, 'byte')} from ${count > 1 ? `${count} calls of ` : ''}${call} never freed`;
    return { kind: 'leak', severity: 'warning', message, count, file, line, related: [] };
  });
}
