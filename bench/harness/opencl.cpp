// Arguments: the kernel's source text, then those of job.h.
#define CL_TARGET_OPENCL_VERSION 120
#include "job.h"
#include <CL/cl.h>

int main(int argc, char **argv) {
  Job job(argc - 1, argv + 1);
  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, nullptr));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, (const char **)&argv[1], nullptr, nullptr);
  CHECK(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "compute", nullptr);
  job.measure([&] {
    std::vector<cl_mem> buffers;
    for (std::string &bytes : job.buffers) {
      buffers.push_back(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr));
      CHECK(clSetKernelArg(kernel, buffers.size() - 1, sizeof(cl_mem), &buffers.back()));
    }
    CHECK(clSetKernelArg(kernel, buffers.size(), sizeof job.n, &job.n));
    size_t local[] = {job.block[0], job.block[1]}, global[] = {job.grid[0] * local[0], job.grid[1] * local[1]};
    for (int i = 0; i < job.launches; i++)
      CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, local, 0, nullptr, nullptr));
    std::string &result = job.buffers.back();
    CHECK(clEnqueueReadBuffer(queue, buffers.back(), CL_TRUE, 0, result.size(), result.data(), 0, nullptr, nullptr));
    for (cl_mem buffer : buffers) CHECK(clReleaseMemObject(buffer));
  });
}
