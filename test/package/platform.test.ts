import { DebugClient } from '@vscode/debugadapter-testsupport';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root';
import { folderWith, TEST_ENV, WARPSTEP } from '../support/cli';

describe('a launch on a platform that cannot build .cu files', () => {
  let client: DebugClient;
  afterEach(() => client.stop());

  async function launchOn(platform: NodeJS.Platform, attributes: object) {
    const adapter = `Object.defineProperty(process, 'platform', { value: '${platform}' });
      process.argv.push('dap');
      require(${JSON.stringify(WARPSTEP)});`;
    const script = join(folderWith({ 'adapter.js': adapter }), 'adapter.js');
    client = new DebugClient(process.execPath, script, 'warpstep', { env: TEST_ENV });
    await client.start();
    client.defaultTimeout = 120_000;
    const exited = once(client, 'exited');
    await client.launch({ cwd: join(ROOT, 'examples'), noDebug: true, ...attributes });
    return { exited };
  }

  it('gives the route on Windows', () => assert.rejects(launchOn('win32', { program: 'reduce.cu' }), /Linux.*WSL/s));

  it('gives the route on macOS', () =>
    assert.rejects(launchOn('darwin', { program: 'reduce.cu' }), /Linux.*container/s));

  it('still runs a .ptx file', async () => {
    const { exited } = await launchOn('darwin', { program: 'mandelbrot.ptx', grid: 2, block: 8 });
    assert.equal((await exited)[0].body.exitCode, 0);
  });
});
