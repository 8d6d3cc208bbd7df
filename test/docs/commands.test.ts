import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ROOT } from '../../scripts/root';
import { folderWith, TEST_ENV, WARPSTEP } from '../support/cli';
import { needsBuildTools, NVCC } from '../support/compiler';
import { blocksOf, PAGES } from './pages';

/** Its commands build NVIDIA's samples, which are not in this repository. */
const ABOUT_OTHERS_PROGRAMS = 'docs/compatibility.md';

const PROMPT = /^\(warpstep\) (.*)/gm;

/** `…` stands for any text, and alone on a line for any lines. Between two numbers it is the debugger's own. */
function patternOf(shown: string): RegExp {
  const literal = shown.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${literal.replace(/^…\n/gm, '(?:.*\n)*?').replace(/(?<!\d)…/g, '(?:(?!\n\\S)[^])*?')}$`);
}

describe('the commands in the manual', () => {
  needsBuildTools();
  const [folder, bin] = [folderWith(), folderWith()];

  before(() => {
    cpSync(join(__dirname, 'project'), folder, { recursive: true });
    cpSync(join(ROOT, 'examples'), join(folder, 'examples'), { recursive: true });
    symlinkSync(WARPSTEP, join(bin, 'warpstep'));
  });

  /** The manual's lines are written for a shell. Both streams go to one pipe, as they do to a terminal. */
  function shell(script: string): { status: number | null; stdout: string } {
    const PATH = [bin, dirname(process.execPath), TEST_ENV.PATH, dirname(NVCC!)].join(delimiter);
    return spawnSync('sh', ['-c', `exec 2>&1\n${script}`], {
      cwd: folder,
      env: { ...TEST_ENV, PATH },
      encoding: 'utf8',
    });
  }

  function replay(transcript: string): void {
    const typed = [...transcript.matchAll(PROMPT)].map(([, command]) => `${command}\n`).join('');
    writeFileSync(join(folder, 'typed'), typed);
    const script = [...transcript.matchAll(/^\$ (.*)/gm)].map(([, line]) => line).join('\n');
    const { stdout } = shell(typed ? `${script} --play typed` : script);
    const shown = transcript.replace(/^\$ .*\n/gm, '');
    if (!patternOf(shown).test(stdout)) assert.fail(`The manual shows:\n${shown}\nThe command printed:\n${stdout}`);
  }

  for (const page of PAGES.filter(({ name }) => name !== ABOUT_OTHERS_PROGRAMS)) {
    for (const transcript of blocksOf(page, 'console'))
      it(`print what ${page.name} shows after ${transcript.split('\n', 1)[0]}`, () => replay(transcript));

    const lines = blocksOf(page, 'sh').flatMap((block) => block.replaceAll('\\\n', '').split('\n'));
    const ours = lines.filter((line) => /^(warpstep|nvcc) /.test(line));
    if (ours.length === 0) continue;
    it(`succeed in ${page.name}`, () => {
      for (const line of ours) {
        const { status, stdout } = shell(line);
        assert.equal(status, 0, `${line}\n${stdout}`);
      }
    });
  }
});
