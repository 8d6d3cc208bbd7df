import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Editor, Marked } from '../../test/support/dap';
import { timed } from '../debugging';
import { figure, printTable, type Score } from '../report';

const WIDE = new Marked(join(__dirname, '../programs/wide.cu'));

type Request = (editor: Editor) => Promise<unknown>;

function command(text: string): Request {
  return (editor) => editor.print(`\`${text}`, 'repl');
}

function move(request: string, reason: string, args?: object): Request {
  return async (editor) => assert.match(await editor.go(request, args), new RegExp(`^${reason} in`));
}

function page(...path: string[]): Request {
  return async (editor) => editor.children(await editor.open('Global', ...path), { start: 900, count: 100 });
}

/** In order: each move starts where the last one ended. The sizes are those of the large run. */
const REQUESTS: Record<string, Request> = {
  'a stack of 500 calls': (editor) => editor.frames(),
  'the same in the terminal, with locals': command('bt full'),
  'locals across the warp': (editor) => editor.view('Lanes'),
  '3,000 registers across the warp': (editor) => editor.view('Registers'),
  'a page of 10,000 structs': page('world', 'particles'),
  'a page of 10,000 allocations': page('all allocations'),
  'all of them in the terminal': command('info allocations'),
  '5,000 instructions with their source': command('disassemble /s'),
  '65,536 floats in the terminal': command('x/65536fw data'),
  'a step back': move('stepBack', 'step'),
  'the last writer, 10,000 launches back': move('warpstep/lastWrite', 'write', { name: 'data[4096]' }),
  'replaying those launches': move('continue', 'breakpoint'),
  async 'back through them to a condition'(editor) {
    await editor.breakAt(WIDE, { bump: { condition: 'index == 4096' } });
    await move('reverseContinue', 'breakpoint')(editor);
  },
};

async function timesAt(size: number): Promise<number[]> {
  const editor = new Editor();
  try {
    await editor.debug(WIDE, ['bottom'], { compilerArgs: [`-DSIZE=${size}`] });
    const times = [];
    for (const request of Object.values(REQUESTS)) times.push(await timed(editor, () => request(editor)));
    return times;
  } finally {
    await editor.close();
  }
}

export async function measureLargeStop(): Promise<Score[]> {
  const [usual, tenfold] = [await timesAt(1), await timesAt(10)];
  const rows = Object.keys(REQUESTS).map((name, i) => [name, figure(usual[i]), figure(tenfold[i])]);
  printTable(['', 'A tenth, ms', 'All, ms'], rows);
  const value = Math.max(...tenfold);
  return [{ what: 'the slowest request at a large stop', value, unit: ' ms', bound: 'at most', limit: 1000 }];
}
