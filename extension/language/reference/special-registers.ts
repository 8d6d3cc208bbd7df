const VECTORS = {
  '%tid': 'This thread’s index in its block: `threadIdx`.',
  '%ntid': 'The shape of a block, in threads: `blockDim`.',
  '%ctaid': 'This block’s index in the grid: `blockIdx`.',
  '%nctaid': 'The shape of the grid, in blocks: `gridDim`.',
};

const SCALARS = {
  '%laneid': 'This thread’s place in its warp, from 0 to 31.',
  '%warpid': 'The slot that this warp has now. On a GPU it may change, so work out a warp’s index from `%tid`.',
  '%nwarpid': 'One more than the greatest possible `%warpid`.',
  '%smid': 'The multiprocessor that this thread is on now.',
  '%nsmid': 'One more than the greatest possible `%smid`.',
  '%gridid': 'A number that tells this launch from others.',
  '%lanemask_eq': 'A mask with this lane’s bit alone.',
  '%lanemask_lt': 'A mask of the lanes below this one.',
  '%lanemask_le': 'A mask of this lane and those below it.',
  '%lanemask_gt': 'A mask of the lanes above this one.',
  '%lanemask_ge': 'A mask of this lane and those above it.',
  '%clock': 'The low 32 bits of `%clock64`.',
  '%clock_hi': 'The high 32 bits of `%clock64`.',
  '%clock64': 'A count of cycles. In warpstep it counts warp instructions.',
  '%globaltimer': 'A time in nanoseconds. In warpstep it counts warp instructions.',
  '%globaltimer_lo': 'The low 32 bits of `%globaltimer`.',
  '%globaltimer_hi': 'The high 32 bits of `%globaltimer`.',
  '%dynamic_smem_size': 'The bytes of dynamic shared memory that the launch gave each block.',
  '%total_smem_size': 'The bytes of shared memory that this block has, static and dynamic.',
  '%current_graph_exec': 'The device graph that is running, or 0.',
  WARP_SZ: 'The number of threads in a warp: 32.',
};

const FAMILIES: readonly (readonly [RegExp, string])[] = [
  [/^%pm[0-7](?:_64)?$/, 'A counter for a hardware profiler. In warpstep it reads 0.'],
  [/^%envreg\d+$/, 'A value that the driver sets before a launch.'],
  [/^%reserved_smem_offset_\w+$/, 'Describes the part of shared memory that the system keeps for itself.'],
  [
    /^%(?:n?clusterid|cluster_\w+|is_explicit_cluster|aggr_smem_size)$/,
    'Describes this block’s cluster or its memory. It needs compute capability 9.0 or later.',
  ],
];

const TEXTS = new Map(Object.entries({ ...VECTORS, ...SCALARS }));

/** As they are written in operands. */
export const SPECIAL_REGISTERS = [
  ...Object.keys(VECTORS).flatMap((name) => [...'xyz'].map((axis) => `${name}.${axis}`)),
  ...Object.keys(SCALARS),
];

export function describeSpecialRegister(written: string): string | undefined {
  const [name] = written.split('.');
  return TEXTS.get(name) ?? FAMILIES.find(([pattern]) => pattern.test(name))?.[1];
}
