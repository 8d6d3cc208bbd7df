import { UserError } from '../errors';

/** NVIDIA's libraries whose kernels are closed machine code, by the start of their files' names after "lib". */
export const CLOSED_LIBRARIES: Readonly<Record<string, string>> = {
  cublas: 'cuBLAS',
  cudnn: 'cuDNN',
  cudss: 'cuDSS',
  cufft: 'cuFFT',
  cufile: 'cuFile',
  curand: 'the host library of cuRAND',
  cusolver: 'cuSOLVER',
  cusparse: 'cuSPARSE',
  cutensor: 'cuTENSOR',
  nccl: 'NCCL',
  npp: 'NPP',
  nvinfer: 'TensorRT',
  nvjpeg: 'nvJPEG',
};

/** Takes names such as `cublasLt.so.13` or `cufft_static`, and refuses the first that is of a closed library. */
export function refuseClosedLibraries(names: readonly string[], user: string): void {
  const found = Object.entries(CLOSED_LIBRARIES).find(([start]) => names.some((name) => name.startsWith(start)));
  if (!found) return;
  throw new UserError(
    `${user} uses ${found[1]}, which warpstep does not support: its kernels are closed machine code. ` +
      'Build your own kernels into a program that does without it.',
  );
}
