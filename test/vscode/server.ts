import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findOnPath } from '../../adapter/host/build/toolchain';
import { ROOT } from '../../scripts/root';
import { folderWith, TEST_ENV } from '../support/cli';

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'extensions.ignoreRecommendations': true,
  // code-server saves as you type unless told not to. The desktop editor does not.
  'files.autoSave': 'off',
  // An editor that opens late takes the keyboard, which would close the Command Palette.
  'workbench.quickOpen.closeOnFocusLost': false,
  'security.workspace.trust.startupPrompt': 'never',
};

export interface Server {
  /** As in `127.0.0.1:41234`. */
  readonly host: string;
  stop(): Promise<void>;
}

export function requireCommand(command: string, install: string): string {
  const path = findOnPath(command, process.env);
  if (!path) throw new Error(`The editor test needs ${command} on PATH. Install it with: ${install}`);
  return realpathSync(path);
}

/** Starts code-server with a new profile that holds the packaged extension and nothing else. */
export async function startServer({ trustEverything }: { trustEverything: boolean }): Promise<Server> {
  const prefix = dirname(dirname(requireCommand('code-server', 'conda install -c conda-forge code-server')));
  const home = folderWith({ 'data/User/settings.json': JSON.stringify(SETTINGS) });
  const env = { ...TEST_ENV, HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, EXTENSIONS_GALLERY: '{}' };
  // On an older Node than its own, the page loads but the extension host fails without a word.
  const node = join(prefix, 'bin/node');
  const common = [
    join(prefix, 'share/code-server/out/node/entry.js'),
    ...['--user-data-dir', join(home, 'data'), '--extensions-dir', join(home, 'extensions')],
  ];
  execFileSync(node, [...common, '--install-extension', join(ROOT, 'warpstep.vsix')], { env });

  const options = [
    ...['--bind-addr', '127.0.0.1:0', '--auth', 'none'],
    ...['--disable-telemetry', '--disable-update-check', '--disable-proxy'],
    ...(trustEverything ? ['--disable-workspace-trust'] : []),
  ];
  const server = spawn(node, [...common, ...options], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(server, 'exit');
  const host = await new Promise<string>((resolve, reject) => {
    let log = '';
    server.stdout.on('data', (chunk) => {
      const address = /listening on http:\/\/([\d.:]+)\//.exec((log += chunk));
      if (address) resolve(address[1]);
    });
    ended.then(() => reject(new Error(`code-server ended:\n${log}`)), reject);
  });
  return {
    host,
    async stop() {
      // Its own process group holds the extension hosts too.
      process.kill(-server.pid!, 'SIGKILL');
      await ended;
    },
  };
}
