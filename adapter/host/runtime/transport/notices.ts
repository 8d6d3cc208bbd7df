import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import type { HostObserver } from '../../observer';
import { NOTICE } from '../../shim/protocol';
import { Cursor } from '../call';

export function isNotice(request: Buffer): boolean {
  return request.readUInt32LE() === NOTICE;
}

export async function deliverNotice(request: Buffer, observer: HostObserver | undefined): Promise<void> {
  const cursor = new Cursor(request.subarray(4));
  const [task, pid, number, address] = [cursor.u32(), cursor.u32(), cursor.u32(), cursor.u64()];
  const [signal] = Object.entries(constants.signals).find(([, value]) => value === number) ?? [];
  if (signal) await observer?.crashed({ pid, task, signal: signal as NodeJS.Signals, address });
  else observer?.started(pid);
}

/** The process to which a thread belongs. */
export function processOf(task: number): number {
  try {
    return Number(/^Tgid:\s*(\d+)/m.exec(readFileSync(`/proc/${task}/status`, 'utf8'))![1]);
  } catch {
    // It has been killed in its first call.
    return task;
  }
}
