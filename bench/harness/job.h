// What both harnesses share. Arguments: result-file n launches gridX gridY blockX blockY buffer-file...
// The kernel `compute` takes the buffers and then n. The last buffer is its output.
#include <ctime>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <unistd.h>
#include <vector>

#define CHECK(call) \
  if (int status = (call)) fprintf(stderr, "%s:%d: error %d\n", __FILE__, __LINE__, status), exit(1)

// User and system time of all the threads of a process.
static double cpuSeconds(pid_t process) {
  clockid_t clock;
  timespec time;
  CHECK(clock_getcpuclockid(process, &clock) || clock_gettime(clock, &time));
  return time.tv_sec + time.tv_nsec * 1e-9;
}

struct Job {
  const char *resultFile;
  int n, launches;
  unsigned grid[2], block[2];
  std::vector<std::string> buffers;

  Job(int argc, char **argv) : resultFile(argv[1]), n(atoi(argv[2])), launches(atoi(argv[3])) {
    for (int i = 0; i < 2; i++) grid[i] = atoi(argv[4 + i]), block[i] = atoi(argv[6 + i]);
    for (int i = 8; i < argc; i++) {
      std::ifstream file(argv[i], std::ios::binary);
      buffers.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
    }
  }

  // Prints the time that `work` takes in this process and in its parent, which is where warpstep's device lives.
  template <typename Work> void measure(Work work) {
    double own = cpuSeconds(getpid()), parent = cpuSeconds(getppid());
    work();
    own = cpuSeconds(getpid()) - own, parent = cpuSeconds(getppid()) - parent;
    printf("[{\"pid\": %d, \"seconds\": %f}, {\"pid\": %d, \"seconds\": %f}]\n", getpid(), own, getppid(), parent);
    std::ofstream(resultFile, std::ios::binary) << buffers.back();
  }
};
