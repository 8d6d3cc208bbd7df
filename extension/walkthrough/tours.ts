/** A bundled example, and how to launch its precompiled kernel so that the run leads to its bug. */
export interface Tour {
  /** Of its `.cu` and `.ptx` files in examples/. */
  readonly name: string;
  readonly launch: object;
  /** The text of a line that gets a breakpoint. */
  readonly breakAt?: string;
  /** The array to show. With none, the Lanes view opens. */
  readonly buffer?: string;
}

const RIPPLE = { grid: [2, 8], block: [32, 8], params: [31] };

export const TOURS = {
  lanes: { name: 'ripple', launch: RIPPLE, breakAt: 'float wave' },
  wrongResult: { name: 'ripple', launch: { ...RIPPLE, stopAtExit: true }, buffer: 'height' },
  race: { name: 'race', launch: { grid: 1, block: 128, params: ['i32[128]'] } },
  strayAccess: { name: 'off-by-one', launch: { grid: 4, block: 256, params: ['i32[1000]', 1000] } },
} as const satisfies Record<string, Tour>;
