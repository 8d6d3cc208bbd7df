import { CLOSED_LIBRARIES } from '../libraries';
import { SHIM_LIBRARY } from './protocol';

const ELF = String.raw`
#include <elf.h>
#include <sys/stat.h>

typedef struct { const char *bytes, *section_names; size_t size; const ElfW(Shdr) *sections; unsigned count; } image;

static int is_inside(const image *file, size_t offset, size_t length) {
  return offset <= file->size && length <= file->size - offset;
}

/* The loader has checked the program headers, but never looks at sections. */
static int has_sections(image *file) {
  const ElfW(Ehdr) *header = (const void *)file->bytes;
  file->count = header->e_shnum;
  if (header->e_shstrndx >= file->count || !is_inside(file, header->e_shoff, file->count * sizeof *file->sections)) return 0;
  file->sections = (const void *)(file->bytes + header->e_shoff);
  for (const ElfW(Shdr) *section = file->sections; section < file->sections + file->count; section++) {
    if (section->sh_type != SHT_NOBITS && !is_inside(file, section->sh_offset, section->sh_size)) return 0;
    if (section->sh_name >= file->sections[header->e_shstrndx].sh_size) return 0;
  }
  file->section_names = file->bytes + file->sections[header->e_shstrndx].sh_offset;
  return 1;
}

static const ElfW(Shdr) *section_named(const image *file, const char *name) {
  for (const ElfW(Shdr) *section = file->sections; section < file->sections + file->count; section++)
    if (section->sh_type == SHT_PROGBITS && !strcmp(file->section_names + section->sh_name, name)) return section;
  return NULL;
}

/* With no symbols, the runtime shows by the names of its errors. Only what nvcc has linked is worth the search. */
static int looks_like_runtime(const image *file) {
  static const char error[] = "cudaErrorCudartUnloading";
  const ElfW(Shdr) *constants = section_named(file, ".rodata");
  return constants && section_named(file, ".nvFatBinSegment") &&
         memmem(file->bytes + constants->sh_offset, constants->sh_size, error, sizeof error);
}

typedef struct { const ElfW(Sym) *first, *end; const char *names; size_t name_bytes; } symbols;

static symbols symbols_of(const image *file, unsigned type) {
  for (const ElfW(Shdr) *table = file->sections; table < file->sections + file->count; table++) {
    if (table->sh_type != type || table->sh_link >= file->count) continue;
    const ElfW(Sym) *first = (const void *)(file->bytes + table->sh_offset);
    const ElfW(Shdr) *names = &file->sections[table->sh_link];
    return (symbols){ first, first + table->sh_size / sizeof *first, file->bytes + names->sh_offset, names->sh_size };
  }
  return (symbols){ 0 };
}

static const char *name_of(symbols table, const ElfW(Sym) *symbol) {
  return symbol->st_name < table.name_bytes ? table.names + symbol->st_name : "";
}

/* Every copy of the runtime defines this function, and all code that nvcc compiles calls it. */
static const ElfW(Sym) *registration_in(symbols table) {
  for (const ElfW(Sym) *symbol = table.first; symbol < table.end; symbol++)
    if (!strcmp(name_of(table, symbol), "__cudaRegisterFatBinary")) return symbol;
  return NULL;
}
`;

const PATCHING = String.raw`
/* The runtime aligns its functions to 16 bytes, so the jump fits in the shortest. */
static int redirect(char *function, void *ours) {
#ifdef __x86_64__
  /* movabs $ours, %r11; jmp *%r11 */
  unsigned char jump[] = { 0x49, 0xbb, 0, 0, 0, 0, 0, 0, 0, 0, 0x41, 0xff, 0xe3 };
  memcpy(jump + 2, &ours, sizeof ours);
  char *page = function - (uintptr_t)function % getpagesize();
  size_t length = function + sizeof jump - page;
  if (mprotect(page, length, PROT_READ | PROT_WRITE)) return 0;
  memcpy(function, jump, sizeof jump);
  return !mprotect(page, length, PROT_READ | PROT_EXEC);
#else
  return 0;
#endif
}

static int redirect_all(symbols table, char *base) {
  void *shim = dlopen("${SHIM_LIBRARY}", RTLD_LAZY | RTLD_NOLOAD);
  for (const ElfW(Sym) *symbol = table.first; shim && symbol < table.end; symbol++) {
    const char *name = name_of(table, symbol);
    if (!symbol->st_shndx || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
    if (strncmp(name + strspn(name, "_"), "cuda", 4)) continue;
    void *ours = dlsym(shim, name);
    if (ours && !redirect(base + symbol->st_value, ours)) return 0;
  }
  /* The program must not find our failed lookups there. */
  dlerror();
  return shim != NULL;
}

static void take_over(const image *file, const struct link_map *object) {
  /* NVIDIA's shared runtime has only the second table. A program can open it by its path. */
  symbols table = symbols_of(file, SHT_SYMTAB);
  const ElfW(Sym) *registration = registration_in(table);
  if (!registration) registration = registration_in(table = symbols_of(file, SHT_DYNSYM));
  if (!registration && looks_like_runtime(file)) __warpstepStripped(object->l_name);
  if (registration && registration->st_shndx && !redirect_all(table, (char *)object->l_addr))
    __warpstepUnpatchable(object->l_name);
}
`;

const LOADING = String.raw`
static void inspect(const struct link_map *object) {
  static const char *const closed[] = { ${Object.keys(CLOSED_LIBRARIES)
    .map((name) => `"lib${name}"`)
    .join(', ')} };
  const char *name = basename(object->l_name);
  for (size_t i = 0; i < sizeof closed / sizeof *closed; i++)
    if (!strncmp(name, closed[i], strlen(closed[i]))) __warpstepClosedLibrary(name + 3);

  struct stat status;
  int descriptor = open(*name ? object->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  image file = { .size = fstat(descriptor, &status) ? 0 : status.st_size };
  file.bytes = mmap(NULL, file.size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (file.bytes == MAP_FAILED) return;
  if (has_sections(&file)) take_over(&file, object);
  munmap((void *)file.bytes, file.size);
}

/*
 * The start-up code of every object calls this profiling hook, if it exists, just before the object's constructors.
 * No other hook comes between the mapping of a library, linked or opened, and the registration of its kernels.
 */
void __gmon_start__(void) {
  int saved_errno = errno;
  Dl_info found, own;
  struct link_map *object;
  if (dladdr((void *)inspect, &own) && dladdr1(__builtin_return_address(0), &found, (void **)&object, RTLD_DL_LINKMAP)) {
    /* Some linkers leave the call out of an executable, so its turn comes with ours. */
    if (found.dli_fbase == own.dli_fbase) inspect(_r_debug.r_map);
    else if (*object->l_name) inspect(object);
  }
  errno = saved_errno;
}
`;

/** Overwrites the functions of each copy of NVIDIA's runtime in the process with jumps to ours. */
export const STATIC_RUNTIME = [ELF, PATCHING, LOADING].join('');
