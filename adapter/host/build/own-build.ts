import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../private-folder';
import { buildDriverStub } from '../shim/driver-stub';
import { VARIABLES } from '../shim/protocol';
import type { BuildKind } from './flags';
import type { BuildContext } from './tool';
import { TALLY, type WrapperSettings } from './wrapper';

/** The surroundings of a Make or CMake build of the user's, which give each nvcc in it our flags. */
export class OwnBuild {
  private readonly folder = makePrivateFolder();
  private readonly tally = join(this.folder, 'tally');

  /** `script` is the command line program, which wraps nvcc. */
  constructor(private readonly script: string) {}

  /** The variables to add. */
  async environment({ arch, optimize }: BuildKind, context: BuildContext): Promise<Record<string, string>> {
    writeFileSync(this.tally, '');
    const stub = await buildDriverStub(context);
    const withStub = (name: string): string => [context.env[name], stub].filter(Boolean).join(':');
    return {
      [VARIABLES.build]: JSON.stringify({ arch, optimize, tally: this.tally } satisfies WrapperSettings),
      [VARIABLES.node]: process.execPath,
      [VARIABLES.script]: this.script,
      LIBRARY_PATH: withStub('LIBRARY_PATH'),
      CMAKE_LIBRARY_PATH: withStub('CMAKE_LIBRARY_PATH'),
      // It would not see our flags, and so would mix our objects with the user's.
      CCACHE_DISABLE: '1',
    };
  }

  /** How many nvcc commands compiled the user's sources, and how many were CMake trying the compiler. */
  count(): Record<keyof typeof TALLY, number> {
    const marks = readFileSync(this.tally, 'utf8');
    return { source: marks.split(TALLY.source).length - 1, probe: marks.split(TALLY.probe).length - 1 };
  }

  close(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
