import type { PtxFunction } from '../../emulator/index';

export interface Question {
  readonly prompt: string;
  /** Offered for the user to accept or change. */
  readonly example: string;
  /** Says what is wrong with an answer, if anything is. */
  check(answer: string): string | undefined;
}

export interface KernelLaunch {
  readonly kernel: string;
  readonly grid: number[];
  readonly block: number[];
  readonly sharedBytes: number;
  readonly params: string[];
}

function matching(pattern: RegExp, advice: string): Question['check'] {
  return (answer) => (pattern.test(answer.trim()) ? undefined : advice);
}

const EXTENT = matching(/^[1-9]\d*(\s*,\s*[1-9]\d*){0,2}$/, 'Enter up to three positive numbers, such as 16,16.');

function parameterQuestion({ name, type }: PtxFunction['parameters'][number]): Question {
  // PTX does not tell a pointer from a 64-bit integer.
  const mayBePointer = type === 'u64' || type === 'b64';
  const forms = mayBePointer ? 'a buffer such as f32[1024], i32[64]=iota or @in.npy, or a number' : 'a number';
  return {
    prompt: `Parameter ${name} (.${type}): ${forms}`,
    example: mayBePointer ? 'f32[1024]' : '',
    check: matching(/./, `Enter ${forms}.`),
  };
}

/** All that a launch of `kernel` needs, in the order in which `launchFrom` reads the answers. */
export function questionsFor(kernel: PtxFunction): Question[] {
  return [
    { prompt: 'Blocks in the grid: x, or x,y,z', example: '1', check: EXTENT },
    {
      prompt: 'Threads in a block: x, or x,y,z',
      example: kernel.directives.get('reqntid')?.join(',') ?? '32',
      check: EXTENT,
    },
    { prompt: 'Bytes of dynamic shared memory', example: '0', check: matching(/^\d+$/, 'Enter a whole number.') },
    ...kernel.parameters.map(parameterQuestion),
  ];
}

export function launchFrom(kernel: PtxFunction, [grid, block, sharedBytes, ...params]: string[]): KernelLaunch {
  const extent = (answer: string): number[] => answer.split(',').map(Number);
  return { kernel: kernel.name, grid: extent(grid), block: extent(block), sharedBytes: Number(sharedBytes), params };
}
