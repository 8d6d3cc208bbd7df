import type { Call } from './call';
import { ALLOCATION_CALLS } from './calls/allocation';
import { COPY_CALLS } from './calls/copies';
import { DEVICE_CALLS } from './calls/device';
import { ERROR_CALLS } from './calls/errors';
import { KERNEL_CALLS } from './calls/kernels';
import { REGISTRATION_CALLS } from './calls/registration';
import { STREAM_CALLS } from './calls/streams';

/** Every call that we serve. The shim is generated from this table, and names a call by its index. */
export const API: readonly (readonly [string, Call])[] = Object.entries({
  ...REGISTRATION_CALLS,
  ...ALLOCATION_CALLS,
  ...COPY_CALLS,
  ...KERNEL_CALLS,
  ...STREAM_CALLS,
  ...DEVICE_CALLS,
  ...ERROR_CALLS,
});
