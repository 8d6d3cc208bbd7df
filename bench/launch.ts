import { join } from 'node:path';
import { execute, WARPSTEP } from './processes';
import { median, type Score } from './report';

const EMPTY = join(__dirname, 'programs/empty.cu');
const WAYS = {
  'an empty launch in a loop, every check on': ['run', EMPTY],
  'with cudaGetLastError after each': ['run', EMPTY, '--', 'checked'],
  'in a loop under the debugger, with history': ['debug', EMPTY, '--batch', '-ex', 'run'],
};

export function measureLaunch(): Score[] {
  return Object.entries(WAYS).map(([what, args]) => {
    const once = (): number => Number(/^[\d.]+$/m.exec(execute([process.execPath, WARPSTEP, ...args]).stdout)![0]);
    return { what, value: median([once(), once(), once()]), unit: ' µs', bound: 'at most', limit: 50 };
  });
}
