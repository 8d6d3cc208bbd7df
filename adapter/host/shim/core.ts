import { GLOBAL_WINDOW } from '../../../emulator/index';
import { FAILURE_STATUS } from '../../errors';
import { DEBUGGING } from './debugging';
import { CHUNK_BYTES, COMMANDS, TRUST, UNANSWERED, VARIABLES, WATCHER_NAME } from './protocol';

const PRELUDE = String.raw`
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { ${COMMANDS.join(', ')} };
enum { ${TRUST.join(', ')} };
enum { CHUNK = ${CHUNK_BYTES} };
typedef struct { unsigned x, y, z; } dim3;
typedef struct { size_t sizes[3]; } extent;
typedef struct { size_t fields[4]; } pitched;
typedef struct { dim3 grid, block; size_t shared; void *stream, *site; } configuration;

/* Recursive, because a host function runs inside a call and may make another. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct sockaddr_un server = { .sun_family = AF_UNIX };
static int channel = -1, is_child, forked, used, window_reserved;
/* The <<<>>> that is being launched, which the compiler's stubs hide from a backtrace. */
static __thread void *launch_site;

static void die(const char *message) {
  fflush(stdout);
  dprintf(2, "warpstep: %s\n", message);
  _exit(${FAILURE_STATUS});
}
`;

const CONNECTION = String.raw`
/* warpstep has gone, perhaps by SIGKILL, so its socket is ours to remove. */
static void orphaned(void) {
  static int once;
  while (__atomic_exchange_n(&once, 1, __ATOMIC_SEQ_CST)) pause();
  unlink(server.sun_path);
  *strrchr(server.sun_path, '/') = 0;
  rmdir(server.sun_path);
  kill(is_child && getpgrp() == getpid() ? 0 : getpid(), SIGKILL);
}

static void *watch_server(void *unused) {
  struct pollfd watched = { channel, POLLRDHUP, 0 };
  while (poll(&watched, 1, -1) < 0) {}
  if (!(watched.revents & POLLNVAL)) orphaned();
  return unused;
}

static void after_fork(void) {
  close(channel);
  channel = -1;
  is_child = 0;
  forked = used;
}

static void connect_to_server(void) {
  const char *path = getenv("${VARIABLES.socket}");
  if (!path) die("this program has loaded warpstep's CUDA runtime. Start it with: warpstep run <program>");
  snprintf(server.sun_path, sizeof server.sun_path, "%s", path);
  int low = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(low, (struct sockaddr *)&server, sizeof server)) die("the run that started this program has ended.");
  /* Scripts take low descriptors for their own use. */
  channel = fcntl(low, F_DUPFD_CLOEXEC, 200);
  if (channel < 0) channel = low;
  else close(low);
  pthread_atfork(NULL, NULL, after_fork);

  sigset_t all, before;
  pthread_t watcher;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (!pthread_create(&watcher, NULL, watch_server, NULL)) {
    pthread_setname_np(watcher, "${WATCHER_NAME}");
    pthread_detach(watcher);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Our own child connects at once, so that it ends with us. Its descendants wait until they use CUDA. */
__attribute__((constructor)) static void start(void) {
  const char *parent = getenv("${VARIABLES.parent}");
  if (getenv("${VARIABLES.lineBuffered}")) setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
  meet_debugger(parent);
  is_child = parent && atoi(parent) == getppid();
  if (!is_child) return;
  /* A program that a debugger has paused must wake to see that warpstep has gone. */
  prctl(PR_SET_PDEATHSIG, SIGCONT);
  if (channel < 0) connect_to_server();
}
`;

const TRANSFER = String.raw`
static struct { char bytes[65536]; size_t start, end; } input, output;

static size_t transferred(ssize_t count) {
  if (count > 0) return count;
  if (count < 0 && errno == EINTR) return 0;
  if (count < 0 && errno == EBADF) die("the program closed the descriptor that connects it to warpstep.");
  if (count < 0 && errno == EFAULT) {
    /* The program gave us a bad host pointer. The real runtime would crash on it too. */
    notify_debugger(SIGSEGV, NULL);
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
  }
  orphaned();
  return 0;
}

static void send_all(const char *bytes, size_t length) {
  for (size_t done = 0; done < length;) done += transferred(send(channel, bytes + done, length - done, MSG_NOSIGNAL));
}

static void flush_output(void) {
  send_all(output.bytes, output.end);
  output.end = 0;
}

static void put(const void *bytes, size_t length) {
  if (output.end + length > sizeof output.bytes) flush_output();
  if (length > sizeof output.bytes) {
    send_all(bytes, length);
    return;
  }
  memcpy(output.bytes + output.end, bytes, length);
  output.end += length;
}

static void put_u64(uint64_t value) { put(&value, sizeof value); }

/* Most replies come sooner than a sleeping thread can be woken, so look a few times first. */
static ssize_t receive(void) {
  for (int tries = 0; tries < 100; tries++, sched_yield()) {
    ssize_t count = recv(channel, input.bytes, sizeof input.bytes, MSG_DONTWAIT);
    if (count >= 0 || errno != EAGAIN) return count;
  }
  return recv(channel, input.bytes, sizeof input.bytes, 0);
}

static void get(void *destination, size_t length) {
  for (char *next = destination, *end = next + length; next < end;) {
    size_t wanted = end - next, ready = input.end - input.start;
    if (ready) {
      size_t count = ready < wanted ? ready : wanted;
      memcpy(next, input.bytes + input.start, count);
      input.start += count;
      next += count;
    } else if (wanted >= sizeof input.bytes) {
      next += transferred(recv(channel, next, wanted, MSG_WAITALL));
    } else {
      flush_output();
      input.start = 0;
      input.end = transferred(receive());
    }
  }
}
`;

const MEMORY = String.raw`
enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* Nothing of the host's may come to lie at a device address. */
static void reserve_window(void) {
  void *start = (void *)${GLOBAL_WINDOW.start}ull;
  void *got = mmap(start, ${GLOBAL_WINDOW.size}ull, PROT_NONE, ANONYMOUS, -1, 0);
  window_reserved = got == start;
  if (!window_reserved && got != MAP_FAILED) munmap(got, ${GLOBAL_WINDOW.size}ull);
}

static void *map_with_twin(char *address, size_t length) {
  void *got = mmap(address, length, PROT_READ | PROT_WRITE, ANONYMOUS | (window_reserved ? MAP_FIXED : 0), -1, 0);
  if (got != address) return NULL;
  void *twin = mmap(NULL, length, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);
  return twin == MAP_FAILED ? NULL : twin;
}

static void put_changes(const char *memory, size_t length, char *twin) {
  for (size_t offset = 0; offset < length; offset += CHUNK) {
    size_t count = length - offset < CHUNK ? length - offset : CHUNK;
    if (!memcmp(memory + offset, twin + offset, count)) continue;
    memcpy(twin + offset, memory + offset, count);
    put_u64(offset);
    put_u64(count);
    put(twin + offset, count);
  }
  put_u64(0);
  put_u64(0);
}

static void report_lost_write(void *address) {
  static int told;
  if (!told++)
    dprintf(2, "warpstep: warning: the host's write to managed or pinned memory at %p is lost, because a kernel changed "
               "it too. Synchronise between a launch and the host's next write to its memory.\n", address);
}

/* Writes no byte that the device left alone: another host thread may be using it. */
static void merge(char *memory, size_t length, char *twin) {
  static char fresh[CHUNK];
  get(fresh, length);
  for (size_t i = 0; i < length; i++) {
    if (fresh[i] == twin[i]) continue;
    if (memory[i] != twin[i] && memory[i] != fresh[i]) report_lost_write(memory + i);
    memory[i] = twin[i] = fresh[i];
  }
}
`;

const CALLS = String.raw`
typedef struct { uintptr_t address, base; const char *name; } code_place;

/* dladdr would also search the object's symbols, which takes longer than all the rest of a call. */
static int find_object(struct dl_phdr_info *object, size_t size, void *wanted) {
  code_place *place = wanted;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    if (part->p_type != PT_LOAD || place->address - object->dlpi_addr - part->p_vaddr >= part->p_memsz) continue;
    place->base = object->dlpi_addr;
    place->name = object->dlpi_name;
    return 1;
  }
  return 0;
}

static void put_backtrace(void) {
  static char text[65536];
  void *frames[16] = { launch_site };
  int count = 1 + backtrace(frames + 1, 15);
  size_t length = 0;
  code_place own = { (uintptr_t)put_backtrace };
  dl_iterate_phdr(find_object, &own);
  for (int i = 0; i < count && length < sizeof text - 8192; i++) {
    code_place found = { (uintptr_t)frames[i] };
    if (!dl_iterate_phdr(find_object, &found) || found.base == own.base) continue;
    length += sprintf(text + length, "%lx ", (unsigned long)(found.address - 1 - found.base));
    if (*found.name) length += sprintf(text + length, "%.4096s\n", found.name);
    else length += sprintf(text + length, "/proc/%d/exe\n", getpid());
  }
  put_u64(length);
  put(text, length);
}

/* std::cout has a buffer of its own after sync_with_stdio(false). */
extern void *_ZSt4cout __attribute__((weak));
extern void _ZNSo5flushEv(void *) __attribute__((weak));

/* Whatever the call leads to, what was printed before it comes first. */
static void flush_streams(void) {
  if (&_ZSt4cout && _ZSt4cout && _ZNSo5flushEv) _ZNSo5flushEv(&_ZSt4cout);
  fflush(stdout);
}

static void print(FILE *stream, size_t length) {
  char *text = malloc(length);
  get(text, length);
  fwrite(text, 1, length, stream);
  fflush(stream);
  free(text);
}

/* A launch but for the values of its arguments. Zeros follow what is set. */
typedef struct { uint32_t call, thread; size_t argument_bytes; char parameters[64]; } likeness;
/* Launches that are certain to start, so that their like need not be waited for. A pause now and then bounds the queue. */
enum { MOST_TRUSTED = 16, MOST_UNANSWERED = 256 };
static likeness trusted[MOST_TRUSTED];
static unsigned trusted_count, unanswered;

static int is_trusted(const likeness *launch) {
  for (unsigned i = 0; launch && i < trusted_count; i++)
    if (!memcmp(&trusted[i], launch, sizeof *launch)) return 1;
  return 0;
}

static void change_trust(size_t change, const likeness *launch) {
  if (change == REVOKE) trusted_count = 0;
  if (change == GRANT && launch && trusted_count < MOST_TRUSTED && !is_trusted(launch)) trusted[trusted_count++] = *launch;
}

static void begin(uint32_t call, size_t argument_bytes, likeness *launch) {
  static __thread uint32_t thread;
  if (forked) die("a process made by fork() cannot use CUDA here. Have it call exec() first.");
  pthread_mutex_lock(&lock);
  flush_streams();
  if (channel < 0) connect_to_server();
  if (!used) reserve_window();
  used = 1;
  if (!thread) thread = syscall(SYS_gettid);
  if (launch) launch->call = call, launch->thread = thread, launch->argument_bytes = argument_bytes;
  unanswered = unanswered < MOST_UNANSWERED && is_trusted(launch) ? unanswered + 1 : 0;
  uint32_t header[] = { 8 + argument_bytes, call + (unanswered ? ${UNANSWERED} : 0), thread };
  put(header, sizeof header);
}

static void call_back(uint64_t (*function)(uint64_t, uint64_t, uint64_t)) {
  uint64_t arguments[3];
  uint32_t empty_request = 0;
  get(arguments, sizeof arguments);
  uint64_t result = function(arguments[0], arguments[1], arguments[2]);
  flush_streams();
  put(&empty_request, sizeof empty_request);
  put_u64(result);
}

static uint64_t finish(const likeness *launch) {
  if (unanswered) {
    flush_output();
    pthread_mutex_unlock(&lock);
    return 0;
  }
  for (;;) {
    struct { uint64_t code; char *address; size_t length; char *twin; } command;
    get(&command, sizeof command);
    char *address = command.address;
    size_t length = command.length;
    switch (command.code) {
      case RETURN: change_trust(length, launch); pthread_mutex_unlock(&lock); return (uint64_t)address;
      case WRITE: get(address, length); break;
      case READ: put(address, length); break;
      case KEEP: get(address = malloc(length), length); put_u64((uint64_t)address); break;
      case MAP: put_u64((uint64_t)map_with_twin(address, length)); break;
      case UNMAP: mmap(address, length, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0); munmap(command.twin, length); break;
      case CHANGES: put_changes(address, length, command.twin); break;
      case MERGE: merge(address, length, command.twin); break;
      case PRINT: print((uintptr_t)address == 1 ? stdout : stderr, length); break;
      case END: _exit(${FAILURE_STATUS});
      case CALL: call_back((void *)address); break;
      case BACKTRACE: put_backtrace(); break;
    }
  }
}
`;

/** The part of the shim that is the same whatever calls the API has. */
export const CORE = [PRELUDE, DEBUGGING, CONNECTION, TRANSFER, MEMORY, CALLS].join('');
