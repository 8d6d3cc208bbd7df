import { VARIABLES } from './protocol';

/**
 * Under `warpstep build`, turns each nvcc into our wrapper as it starts. A wrapper on `PATH` would miss a compiler that
 * is named by its full path, as CMake's is, and `NVCC_APPEND_FLAGS` cannot take a flag away.
 */
export const NVCC_HOOK = String.raw`
__attribute__((constructor)) static void wrap_nvcc(int count, char **arguments) {
  char *node = getenv("${VARIABLES.node}"), *script = getenv("${VARIABLES.script}"), self[4096] = "";
  if (!node || !script || readlink("/proc/self/exe", self, sizeof self - 1) < 0 || strcmp(basename(self), "nvcc")) return;
  char *wrapped[count + 5];
  memcpy(wrapped, (char *[]){ node, script, "nvcc", "--", self }, 5 * sizeof *wrapped);
  memcpy(wrapped + 5, arguments + 1, count * sizeof *wrapped);
  execv(node, wrapped);
  die("cannot start Node.js to give nvcc its flags.");
}
`;
