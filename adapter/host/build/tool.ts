import { spawn } from 'node:child_process';
import { reasonOf, UserError } from '../../errors';
import { signalGroup } from '../processes';
import type { BuildListener } from '../target';

/** Where, and for whom, compilers run. */
export interface BuildContext {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly listener: BuildListener;
}

export interface ToolResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a compiler in a process group of its own, so that cancelling also ends the programs that it started. */
export function runTool(command: string, args: readonly string[], context: BuildContext): Promise<ToolResult> {
  const { cwd, env, listener } = context;
  return new Promise((resolve, reject) => {
    listener.signal?.throwIfAborted();
    const child = spawn(command, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    const cancel = (): void => signalGroup(child.pid, 'SIGKILL');
    listener.signal?.addEventListener('abort', cancel);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
    }
    child.on('error', (error) => reject(new UserError(`Cannot start ${command}: ${reasonOf(error)}`)));
    child.on('close', (status) => {
      listener.signal?.removeEventListener('abort', cancel);
      if (listener.signal?.aborted) reject(listener.signal.reason);
      else resolve({ ok: status === 0, ...output });
    });
  });
}
