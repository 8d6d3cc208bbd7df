import type { Call } from './call';
import { ALLOCATION_CALLS } from './calls/allocation';
import { ARRAY_COPY_CALLS } from './calls/array-copies';
import { ARRAY_CALLS } from './calls/arrays';
import { COPY_CALLS } from './calls/copies';
import { DEVICE_CALLS } from './calls/device';
import { ERROR_CALLS } from './calls/errors';
import { KERNEL_CALLS } from './calls/kernels';
import { CAPTURE_CALLS } from './calls/capture';
import { EVENT_CALLS } from './calls/events';
import { GRAPH_CALLS } from './calls/graphs';
import { GRAPH_NODE_CALLS } from './calls/graph-nodes';
import { GRAPH_EXECUTABLE_CALLS } from './calls/graph-executables';
import { LAUNCH_CALLS } from './calls/launches';
import { POOL_CALLS } from './calls/pools';
import { CONTEXT_CALLS } from './calls/contexts';
import { MODULE_CALLS } from './calls/modules';
import { DRIVER_MEMORY_CALLS } from './calls/driver-memory';
import { REGISTRATION_CALLS } from './calls/registration';
import { STREAM_CALLS } from './calls/streams';
import { TEXTURE_CALLS } from './calls/textures';
import { driverTwins } from './driver/twins';

/** By the titles that the documentation gives them. */
export const CALL_GROUPS: Readonly<Record<string, Readonly<Record<string, Call>>>> = {
  Registration: REGISTRATION_CALLS,
  'The device and contexts': { ...CONTEXT_CALLS, ...DEVICE_CALLS },
  Errors: ERROR_CALLS,
  'Memory and copies': { ...ALLOCATION_CALLS, ...COPY_CALLS, ...DRIVER_MEMORY_CALLS },
  Pools: POOL_CALLS,
  'Arrays, textures and surfaces': { ...ARRAY_CALLS, ...ARRAY_COPY_CALLS, ...TEXTURE_CALLS },
  'Kernels and launches': { ...KERNEL_CALLS, ...LAUNCH_CALLS },
  'Modules and libraries': MODULE_CALLS,
  'Streams and events': { ...STREAM_CALLS, ...EVENT_CALLS },
  Capture: CAPTURE_CALLS,
  Graphs: { ...GRAPH_CALLS, ...GRAPH_NODE_CALLS, ...GRAPH_EXECUTABLE_CALLS },
};

const CALLS = Object.fromEntries(Object.values(CALL_GROUPS).flatMap((group) => Object.entries(group)));

/** Every call that we serve. The shim is generated from this table, and names a call by its index. */
export const API: readonly (readonly [string, Call])[] = Object.entries({ ...CALLS, ...driverTwins(CALLS) });
