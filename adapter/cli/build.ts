import { basename } from 'node:path';
import type { LaunchAttributes } from '../engine/index';
import { OwnBuild } from '../host/index';
import { run } from './run';
import { print } from './terminal';

const STALE_TREE = 'if CMake found no GPU, it is going by an earlier run without warpstep. Add --fresh.';

function summaryOf({ source, probe }: ReturnType<OwnBuild['count']>, command: string): string {
  if (source > 0) return `${source} CUDA compilation${source === 1 ? '' : 's'} had warpstep's flags.`;
  if (probe > 0) return 'CMake has configured the tree. Build it with: warpstep build -- cmake --build <folder>';
  const remedies: Record<string, string> = { make: 'make -B', ninja: 'ninja -t clean' };
  const remedy = remedies[command] ?? 'cmake --build <folder> --clean-first';
  return (
    'nothing was recompiled, so the programs keep the flags that they were last built with. ' +
    `If those were not warpstep's, clean the tree and build again, as with: ${remedy}`
  );
}

/**
 * A build runs as any other command does, with a device behind it: CMake asks one for the `native` architecture, and
 * some builds run what they have just made. Gives the status to exit with.
 */
export async function build(attributes: LaunchAttributes): Promise<number> {
  const own = new OwnBuild(process.argv[1]);
  try {
    const status = await run({ ...attributes, ownBuild: own }, {});
    const [counts, command] = [own.count(), basename(attributes.program[0])];
    const reconfigured = command === 'cmake' && counts.probe === 0 && !attributes.args?.includes('--build');
    if (status === 0) print('stderr', `warpstep: ${summaryOf(counts, command)}\n`);
    else if (reconfigured) print('stderr', `warpstep: ${STALE_TREE}\n`);
    return status;
  } finally {
    own.close();
  }
}
