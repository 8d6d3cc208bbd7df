import { API } from '../runtime/api';
import { type Call, TYPES } from '../runtime/call';
import { CORE } from './core';
import { RUNTIME_EXPORTS } from './exports';
import { LAUNCHES, LOCAL_CALLS } from './launches';
import { NVCC_HOOK } from './nvcc-hook';
import { STATIC_RUNTIME } from './static-runtime';

/** Calls between the two halves of the runtime, which no program sees. */
const INTERNAL = '__warpstep';

/** Every result is an integer or a pointer, and so comes back in the same register. */
function forwarder([name, { parameters }]: readonly [string, Call], index: number): string {
  const list = Object.entries(parameters).map(([parameter, type]) => ({ name: `${parameter}_`, type: TYPES[type] }));
  const launches = Object.values(parameters).includes('arguments');
  return `
${name.startsWith(INTERNAL) ? 'static ' : ''}uint64_t ${name}(${list.map((p) => `${p.type.c} ${p.name}`).join(', ') || 'void'}) {
  int saved_errno = errno;
  ${launches ? 'const uint32_t *sizes = parameter_sizes(kernel_);' : ''}
  begin(${index}, ${list.map((p) => p.type.size(p.name)).join(' + ') || '0'});
  ${list.map((p) => p.type.put(p.name)).join(' ')}
  uint64_t result = finish();
  ${launches ? 'launch_site = NULL;' : ''}
  errno = saved_errno;
  return result;
}`;
}

function refusal(name: string): string {
  return `uint64_t ${name}(void) { return ${INTERNAL}Refuse("${name}"); }`;
}

/** `--default-stream per-thread` adds a suffix. Launches are synchronous, so the variants are one function. */
function perThreadVariants(name: string): string {
  return ['_ptsz', '_ptds']
    .map((end) => `__typeof(${name}) ${name}${end} __attribute__((alias("${name}")));`)
    .join(' ');
}

/** The C source of our libcudart. */
export function shimSource(): string {
  const served = new Set([...API.map(([name]) => name), ...LOCAL_CALLS]);
  return [
    CORE,
    LAUNCHES,
    ...API.map(forwarder),
    ...RUNTIME_EXPORTS.filter((name) => !served.has(name)).map(refusal),
    ...RUNTIME_EXPORTS.map(perThreadVariants),
    STATIC_RUNTIME,
    NVCC_HOOK,
    `void warpstep_driver_loaded(void) { ${INTERNAL}DriverLoaded(); }`,
  ].join('\n');
}

/** Stands in for libcuda.so.1, which a static runtime opens at its first call: that is how we learn of one. */
export const DRIVER_SOURCE = `
void warpstep_driver_loaded(void);
__attribute__((constructor)) static void start(void) { warpstep_driver_loaded(); }
`;
