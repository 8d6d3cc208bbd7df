import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Marked } from '../support/dap';

export const HOST = new Marked(join(__dirname, 'host.cu'));

/** Undefined for a process that has ended. */
function describeProcess(pid: string): { name: string; parent: number } | undefined {
  try {
    const [, name, state, parent] = /\((.*)\) (\S) (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))!;
    return state === 'Z' ? undefined : { name, parent: Number(parent) };
  } catch {
    return undefined;
  }
}

/** The process ids of a process's children, by name. */
export function childrenOf(parent: number): Record<string, number> {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const found = pids.flatMap((pid) => {
    const child = describeProcess(pid);
    return child?.parent === parent ? [[child.name, Number(pid)]] : [];
  });
  return Object.fromEntries(found);
}

/** The test's own time limit ends a wait for one that stays. */
export async function allEnded(pids: number[]): Promise<void> {
  while (pids.some((pid) => describeProcess(String(pid)))) await setTimeout(20, undefined, { ref: false });
}
