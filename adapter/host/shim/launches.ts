/** The calls that never leave the host process, so that a launch is one message. */
export const LOCAL_CALLS = [
  '__cudaPushCallConfiguration',
  '__cudaPopCallConfiguration',
  '__cudaGetKernel',
  '__cudaInitModule',
  '__cudaUnregisterFatBinary',
];

export const LAUNCHES = String.raw`
/* A stack, because an argument of one launch may itself launch. */
static __thread configuration configurations[64];
static __thread int depth;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream) {
  if (depth == 64) die("launches are nested more than 64 deep in each other's arguments.");
  configurations[depth++] = (configuration){ grid, block, shared, stream, __builtin_return_address(0) };
  return 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream) {
  if (!depth) die("a kernel was called through a function pointer, with no <<<grid, block>>>.");
  configuration top = configurations[--depth];
  *grid = top.grid, *block = top.block, *shared = top.shared, *stream = top.stream, launch_site = top.site;
  return 0;
}

int __cudaGetKernel(const void **kernel, const void *function) {
  *kernel = function;
  return 0;
}

char __cudaInitModule(void **module) { return module != NULL; }

/* An argument array has no sizes. They are asked for once: the count, then each size. */
static uint64_t __warpstepParameterSizes(void *function);
static __thread struct { void *function; const uint32_t *sizes; unsigned epoch; } layouts[64];
/* Counts unloaded libraries, whose kernels' addresses may be used again. */
static unsigned epoch = 1;

static uint64_t __warpstepUnregister(void *module);

/* A process made by fork() comes here as it exits, and has nothing to unload. */
void __cudaUnregisterFatBinary(void **module) {
  __atomic_add_fetch(&epoch, 1, __ATOMIC_RELAXED);
  if (!forked) __warpstepUnregister(module);
}

static const uint32_t *parameter_sizes(void *function) {
  unsigned slot = (uintptr_t)function * 0x9E3779B97F4A7C15ull >> 58, now = __atomic_load_n(&epoch, __ATOMIC_RELAXED);
  if (layouts[slot].function != function || layouts[slot].epoch != now) {
    layouts[slot].sizes = (const uint32_t *)__warpstepParameterSizes(function);
    layouts[slot].function = function;
    layouts[slot].epoch = now;
  }
  return layouts[slot].sizes;
}

static size_t arguments_size(void **arguments, const uint32_t *sizes) {
  size_t total = 0;
  for (uint32_t i = 0; arguments && i < sizes[0]; i++) total += sizes[i + 1];
  return total;
}

static void put_arguments(void **arguments, const uint32_t *sizes) {
  for (uint32_t i = 0; arguments && i < sizes[0]; i++) put(arguments[i], sizes[i + 1]);
}
`;
