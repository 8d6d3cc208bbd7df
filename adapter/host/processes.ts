import { readdirSync, readFileSync } from 'node:fs';

export function signalProcess(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has just ended.
  }
}

export function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  if (leader) signalProcess(-leader, signal);
}

function parentOf(pid: number): number | undefined {
  try {
    return Number(/.*\) \S (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, 'latin1'))?.[1]);
  } catch {
    return undefined;
  }
}

/** Signals a process and its descendants, for when they share a process group with others. */
export function signalFamily(root: number, signal: NodeJS.Signals): void {
  // Held still, it starts nothing more while we look.
  signalProcess(root, 'SIGSTOP');
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const parents = new Map(pids.map((pid) => [pid, parentOf(pid)]));
  const family = new Set([root]);
  for (const member of family) for (const pid of pids) if (parents.get(pid) === member) family.add(pid);
  for (const member of family) signalProcess(member, signal);
  if (signal !== 'SIGSTOP') signalProcess(root, 'SIGCONT');
}
