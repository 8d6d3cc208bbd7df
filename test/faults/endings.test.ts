import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { allEnded, childrenOf } from '../gdb/support';
import { folderWith, TEST_ENV, WARPSTEP, warpstep } from '../support/cli';
import { needsCompiler, needsGdb } from '../support/compiler';
import { Marked } from '../support/dap';
import { Mutator } from '../support/mutator';

const BUSY = new Marked(join(__dirname, 'busy.cu'));
const PLACES = [BUSY.line('round'), BUSY.line('add')];

function familyOf(pid: number): number[] {
  return [pid, ...Object.values(childrenOf(pid)).flatMap(familyOf)];
}

/** The real command, with a temporary folder and a process group of its own. */
class Running {
  readonly temporary = folderWith();
  readonly child;
  readonly pid: number;
  readonly closed;
  said = '';

  constructor(args: string[], cwd?: string) {
    const env = { ...TEST_ENV, TMPDIR: this.temporary };
    this.child = spawn(process.execPath, [WARPSTEP, ...args], { cwd, env, detached: true });
    this.pid = this.child.pid!;
    this.closed = once(this.child, 'close');
    this.child.stdin.on('error', () => {});
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.on('data', (bytes) => this.child.emit('said', (this.said += bytes)));
    }
  }

  async until(text: string): Promise<void> {
    const early = this.closed.then(() => assert.ok(this.said.includes(text), this.said));
    while (!this.said.includes(text)) await Promise.race([once(this.child, 'said'), early]);
  }

  request(command: string, args: object = {}): void {
    const json = JSON.stringify({ seq: 1, type: 'request', command, arguments: args });
    this.child.stdin.write(`Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
  }
}

/** Each keeps the program going for ever. Under a debugger it passes host and device breakpoints all the time. */
const FACES: Record<string, () => Running> = {
  run: () => new Running(['run', BUSY.path]),
  debug() {
    const breakpoints = PLACES.flatMap((line) => ['-ex', `log ${line} "passed"`]);
    return new Running(['debug', BUSY.path, '--batch', ...breakpoints, '-ex', 'run']);
  },
  dap() {
    const running = new Running(['dap']);
    const breakpoints = PLACES.map((line) => ({ line, logMessage: 'passed' }));
    running.request('setBreakpoints', { source: { path: BUSY.path }, breakpoints });
    running.request('launch', { program: BUSY.path });
    running.request('configurationDone');
    return running;
  },
};

const ENDINGS: Record<string, (running: Running) => Promise<unknown> | void> = {
  'SIGKILL to warpstep': ({ child }) => void child.kill('SIGKILL'),
  'SIGTERM to warpstep': ({ child }) => void child.kill('SIGTERM'),
  'Ctrl-C': ({ pid }) => void process.kill(-pid, 'SIGINT'),
  'a closed pipe': ({ child }) => void child.stdout.destroy(),
  async 'SIGKILL to the program'(running) {
    process.kill(childrenOf(running.pid).busy, 'SIGKILL');
    await running.until('The program was ended by SIGKILL');
    running.child.stdin.end();
  },
  async 'SIGKILL to gdb'(running) {
    process.kill(childrenOf(running.pid).gdb, 'SIGKILL');
    await running.until('gdb has ended');
    running.child.kill('SIGTERM');
  },
};

describe('a run that is cut short', () => {
  needsCompiler();
  needsGdb();
  let running: Running;
  afterEach(() => running.child.kill('SIGKILL'));

  const mutator = new Mutator('endings');
  const [faces, endings] = [Object.keys(FACES), Object.keys(ENDINGS)];
  for (const round of mutator.rounds(endings.length, Number)) {
    const ending = endings[round % endings.length];
    const face = faces[(round + Math.floor(round / endings.length)) % faces.length];
    const moment = 1 + mutator.below(9);
    if (face === 'run' && ending.includes('gdb')) continue;
    it(`leaves no process or file after ${ending}, in round ${moment} of ${face}`, async () => {
      running = FACES[face]();
      await running.until(`round ${moment}`);
      const family = familyOf(running.pid);
      await ENDINGS[ending](running);
      await Promise.all([running.closed, allEnded(family)]);
      assert.doesNotMatch(running.said, /internal error|\n +at /i);
      if (ending === 'SIGKILL to warpstep') warpstep(['run', 'true'], { env: { TMPDIR: running.temporary } });
      assert.deepEqual(readdirSync(running.temporary), []);
    });
  }

  it('is tidied up by the next, if it was killed together with its program', async () => {
    running = new Running(['run', 'sh', '--', '-c', 'echo ready; read line']);
    await running.until('ready');
    const env = { TMPDIR: running.temporary };
    // This one must leave the folder of a run that lives.
    warpstep(['run', 'true'], { env });
    process.kill(-running.pid, 'SIGSTOP');
    process.kill(childrenOf(running.pid).sh, 'SIGKILL');
    process.kill(running.pid, 'SIGKILL');
    await running.closed;
    assert.equal(readdirSync(running.temporary).length, 1);
    warpstep(['run', 'true'], { env });
    assert.deepEqual(readdirSync(running.temporary), []);
  });

  it("ends a script's descendants, though they never used CUDA", async () => {
    running = new Running(['run', 'sh', '--', '-c', '(sleep 1000 & echo ready; wait) & wait']);
    await running.until('ready');
    const family = familyOf(running.pid);
    running.child.kill('SIGTERM');
    assert.deepEqual(await running.closed, [128 + 15, null]);
    await allEnded(family);
  });

  it("lets the user's build remove what it has half written", async () => {
    const cwd = folderWith({ Makefile: 'half:\n\t@touch half; exec sleep 1000\n' });
    running = new Running(['build', '--', 'make'], cwd);
    while (!existsSync(join(cwd, 'half'))) await setTimeout(10);
    running.child.kill('SIGTERM');
    assert.deepEqual(await running.closed, [128 + 15, null]);
    assert.deepEqual([readdirSync(cwd), readdirSync(running.temporary)], [['Makefile'], []]);
  });
});
