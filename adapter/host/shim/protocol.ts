/**
 * The shim sends a request (u32 length of the rest, u32 call, u32 thread, then the arguments) and obeys commands until
 * one is `RETURN`. A command is four u64 values: its code and three operands. Both ends share the machine's byte order.
 */
export const COMMANDS = [
  /** (value, trust) Ends the call. `trust` is an index in `TRUST`. */
  'RETURN',
  /** (address, length) The bytes follow. */
  'WRITE',
  /** (address, length) Answered with the bytes. */
  'READ',
  /** (0, length) The bytes follow, and are kept for ever. Answered with their address. */
  'KEEP',
  /** (address, length) Backs device addresses with host memory. Answered with the address of its twin, or 0. */
  'MAP',
  /** (address, length, twin) */
  'UNMAP',
  /** (address, length, twin) Answered with each run that differs from the twin: offset, length, bytes. Then 0, 0. */
  'CHANGES',
  /** (address, length, twin) At most `CHUNK_BYTES` follow. Those that differ from the twin are stored in both. */
  'MERGE',
  /** Answered with a length and that much text: a hexadecimal offset and a path for each calling frame. */
  'BACKTRACE',
  /** (descriptor, length) The bytes follow, and go to standard output (1) or standard error (2). */
  'PRINT',
  /** (function) Three u64 arguments follow. Answered with its own requests, if any, then an empty one and its result. */
  'CALL',
  /** Ends the process, with the status that says we could not do the job. */
  'END',
] as const;

export type Command = (typeof COMMANDS)[number];

/** What becomes of the launches that the shim may repeat without waiting for an answer. `GRANT` adds the call itself. */
export const TRUST = ['REVOKE', 'RETAIN', 'GRANT'] as const;
export type Trust = (typeof TRUST)[number];
/** Added to the number of a call that gets no answer. */
export const UNANSWERED = 2 ** 30;

export const SHIM_LIBRARY = 'libwarpstep-cudart.so';
/** In place of a call: the process has started or crashed, and waits for the connection to close. */
export const NOTICE = 0xffff_ffff;
/** The shim's own thread. */
export const WATCHER_NAME = 'warpstep-watch';
export const COMMAND_BYTES = 32;
/** The unit in which the two copies of managed memory are compared. */
export const CHUNK_BYTES = 16384;

/** What we tell the shim through the environment. */
export const VARIABLES = {
  socket: 'WARPSTEP_SOCKET',
  parent: 'WARPSTEP_PID',
  debugged: 'WARPSTEP_DEBUGGED',
  lineBuffered: 'WARPSTEP_LINE_BUFFERED',
  /** Under `warpstep build`: what to run in place of nvcc, and its settings. */
  node: 'WARPSTEP_NODE',
  script: 'WARPSTEP_SCRIPT',
  build: 'WARPSTEP_BUILD',
} as const;
