import { NOTICE, VARIABLES } from './protocol';

/** What the shim does only under a debugger. */
export const DEBUGGING = String.raw`
static struct sockaddr_un debugger = { .sun_family = AF_UNIX };

/* Waits until the debugger hangs up. It has a connection of its own, since a crash can come in the middle of a call. */
static void notify_debugger(uint32_t signal, void *address) {
  struct { uint32_t length, call, thread, process, signal, address[2]; } notice = { 24, ${NOTICE}u, syscall(SYS_gettid), getpid(), signal };
  memcpy(notice.address, &address, sizeof address);
  int line = *debugger.sun_path ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
  if (line < 0) return;
  if (!connect(line, (struct sockaddr *)&debugger, sizeof debugger) && send(line, &notice, sizeof notice, MSG_NOSIGNAL) > 0)
    while (read(line, &notice, 1) < 0 && errno == EINTR) {}
  close(line);
}

/* The default action is back by now, and is taken once this returns. */
static void crashed(int signal, siginfo_t *cause, void *context) {
  notify_debugger(signal, cause->si_code > 0 ? cause->si_addr : NULL);
  raise(signal);
}

static void catch_crashes(void) {
  static char spare[65536];
  static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };
  struct sigaction ours = { .sa_sigaction = crashed, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND }, old;
  stack_t stack;
  if (!sigaltstack(NULL, &stack) && stack.ss_flags & SS_DISABLE) sigaltstack(&(stack_t){ .ss_sp = spare, .ss_size = sizeof spare }, NULL);
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
    if (!sigaction(signals[i], NULL, &old) && old.sa_handler == SIG_DFL) sigaction(signals[i], &ours, NULL);
}

static void meet_debugger(const char *parent) {
  const char *path = getenv("${VARIABLES.socket}");
  if (!getenv("${VARIABLES.debugged}") || !path || !parent) return;
  snprintf(debugger.sun_path, sizeof debugger.sun_path, "%s", path);
  /* Under Yama, this lets in warpstep and its descendants, among them gdb, and nobody else. */
  prctl(PR_SET_PTRACER, atoi(parent));
  /* So that a read shows the prompt before it, as on a terminal. */
  setvbuf(stdin, NULL, _IOLBF, BUFSIZ);
  catch_crashes();
  if (atoi(parent) == getppid()) notify_debugger(0, NULL);
}
`;
