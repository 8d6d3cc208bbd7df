/** The calls that are written here by hand. Those of a launch never leave the host process, so that it is one message. */
export const LOCAL_CALLS = [
  '__cudaPushCallConfiguration',
  '__cudaPopCallConfiguration',
  '__cudaGetKernel',
  '__cudaInitModule',
  '__cudaRegisterFatBinary',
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

/*
 * A program also unregisters as it exits, perhaps in the middle of another call, and a debugger then still shows its
 * variables. So warpstep hears of it only when more code arrives.
 */
static struct closed { void *module; struct closed *next; } *closed_modules;
static uint64_t __warpstepRegister(void *wrapper), __warpstepUnregister(void *module);

void __cudaUnregisterFatBinary(void **module) {
  struct closed *entry = malloc(sizeof *entry);
  *entry = (struct closed){ module, closed_modules };
  while (!__atomic_compare_exchange_n(&closed_modules, &entry->next, entry, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
  __atomic_add_fetch(&epoch, 1, __ATOMIC_RELAXED);
}

uint64_t __cudaRegisterFatBinary(void *wrapper) {
  for (struct closed *entry = __atomic_exchange_n(&closed_modules, NULL, __ATOMIC_SEQ_CST), *next; entry; entry = next) {
    __warpstepUnregister(entry->module);
    next = entry->next;
    free(entry);
  }
  return __warpstepRegister(wrapper);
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
