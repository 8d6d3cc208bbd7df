// Each kernel's file includes this after defining `compute`.
#include "job.h"

int main(int argc, char **argv) {
  Job job(argc, argv);
  CHECK(cudaDeviceSynchronize());
  job.measure([&] {
    std::vector<void *> buffers(job.buffers.size()), arguments;
    for (size_t i = 0; i < buffers.size(); i++) {
      CHECK(cudaMalloc(&buffers[i], job.buffers[i].size()));
      CHECK(cudaMemcpy(buffers[i], job.buffers[i].data(), job.buffers[i].size(), cudaMemcpyHostToDevice));
      arguments.push_back(&buffers[i]);
    }
    arguments.push_back(&job.n);
    dim3 grid(job.grid[0], job.grid[1]), block(job.block[0], job.block[1]);
    for (int i = 0; i < job.launches; i++) CHECK(cudaLaunchKernel(compute, grid, block, arguments.data()));
    CHECK(cudaMemcpy(job.buffers.back().data(), buffers.back(), job.buffers.back().size(), cudaMemcpyDeviceToHost));
    for (void *buffer : buffers) CHECK(cudaFree(buffer));
  });
}
