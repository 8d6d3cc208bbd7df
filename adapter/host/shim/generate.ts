import { API } from '../runtime/api';
import { type Call, TYPES } from '../runtime/call';
import { CHANNEL_DESC, CHANNEL_DESC_CALL } from './channel-desc';
import { CORE } from './core';
import { DRIVER_EXPORTS } from './driver-exports';
import { RUNTIME_EXPORTS } from './exports';
import { LAUNCHES, LOCAL_CALLS } from './launches';
import { NVCC_HOOK } from './nvcc-hook';
import { STATIC_RUNTIME } from './static-runtime';

/** Calls between the two halves of the runtime, which no program sees. */
const INTERNAL = '__warpstep';
const EXPORTS = [...RUNTIME_EXPORTS, ...DRIVER_EXPORTS];

/** Every result is an integer or a pointer, and so comes back in the same register. */
function forwarder([name, { parameters }]: readonly [string, Call], index: number): string {
  const list = Object.entries(parameters).map(([parameter, type]) => ({ name: `${parameter}_`, type: TYPES[type] }));
  const launches = Object.values(parameters).includes('arguments');
  // Only a launch that reads nothing more from the program can go without an answer.
  const repeats = launches && !('configuration' in parameters);
  const likeness = list.flatMap((p) =>
    p.type === TYPES.arguments ? [] : `next = mempcpy(next, &${p.name}, sizeof ${p.name});`,
  );
  const launch = repeats ? '&launch' : 'NULL';
  return `
${name.startsWith(INTERNAL) ? 'static ' : ''}uint64_t ${name}(${list.map((p) => `${p.type.c} ${p.name}`).join(', ') || 'void'}) {
  int saved_errno = errno;
  ${launches ? 'const uint32_t *sizes = parameter_sizes(kernel_);' : ''}
  ${repeats ? `likeness launch = { 0 }; char *next = launch.parameters; ${likeness.join(' ')}` : ''}
  begin(${index}, ${list.map((p) => p.type.size(p.name)).join(' + ') || '0'}, ${launch});
  ${list.map((p) => p.type.put(p.name)).join(' ')}
  uint64_t result = finish(${launch});
  ${launches ? 'launch_site = NULL;' : ''}
  errno = saved_errno;
  return result;
}`;
}

function refusal(name: string, description = name): string {
  return `uint64_t ${name}(void) { return ${INTERNAL}Refuse("${description}"); }`;
}

/** A driver keeps every version of a call, and a program that opens it with `dlopen` may insist on finding them. */
function olderVersions(served: ReadonlySet<string>): string[] {
  const names = DRIVER_EXPORTS.flatMap((name) => {
    const [stem, version = 1] = name.split('_v');
    return Array.from({ length: Number(version) - 1 }, (_, index) => (index ? `${stem}_v${index + 1}` : stem));
  });
  return [...new Set(names)].filter((name) => !served.has(name) && !EXPORTS.includes(name));
}

/** `--default-stream per-thread` adds a suffix. Launches are synchronous, so most variants are one function. */
function perThreadVariants(name: string, served: ReadonlySet<string>): string {
  return ['_ptsz', '_ptds']
    .filter((end) => !served.has(name + end))
    .map((end) => `__typeof(${name}) ${name}${end} __attribute__((alias("${name}")));`)
    .join(' ');
}

/** The C source of our libcudart, which is our libcuda too. */
export function shimSource(): string {
  const served = new Set([...API.map(([name]) => name), ...LOCAL_CALLS, 'cuGetExportTable', CHANNEL_DESC_CALL]);
  return [
    CORE,
    LAUNCHES,
    CHANNEL_DESC,
    ...API.map(forwarder),
    `uint64_t cuGetExportTable(void) { return ${INTERNAL}DriverLoaded(); }`,
    ...EXPORTS.filter((name) => !served.has(name)).map((name) => refusal(name)),
    ...olderVersions(served).map((name) => refusal(name, `a version of ${name} older than CUDA 12's`)),
    ...EXPORTS.map((name) => perThreadVariants(name, served)),
    STATIC_RUNTIME,
    NVCC_HOOK,
  ].join('\n');
}
