import type { Call } from '../call';

/** Driver calls with the name of a runtime call, but for the prefix and perhaps a version. */
const SAME_NAME = `
cuDriverGetVersion cuDeviceGetAttribute cuDeviceGetPCIBusId cuDeviceCanAccessPeer cuDeviceGetDefaultMemPool
cuDeviceGetMemPool cuDeviceSetMemPool cuDeviceGraphMemTrim cuDeviceGetGraphMemAttribute cuDeviceSetGraphMemAttribute
cuCtxResetPersistingL2Cache cuProfilerStart cuProfilerStop cuMemGetInfo_v2 cuMemPrefetchAsync cuMemPrefetchAsync_v2
cuMemAdvise cuMemAdvise_v2 cuMemPoolCreate cuMemPoolDestroy cuMemPoolTrimTo cuMemPoolGetAttribute
cuMemPoolSetAttribute cuMemPoolGetAccess cuMemPoolSetAccess cuStreamCreateWithPriority cuStreamDestroy_v2
cuStreamSynchronize cuStreamQuery cuStreamWaitEvent cuStreamGetFlags cuStreamGetPriority cuStreamGetId
cuStreamGetDevice cuStreamGetAttribute cuStreamSetAttribute cuStreamCopyAttributes cuStreamAddCallback
cuStreamAttachMemAsync cuStreamBeginCapture_v2 cuStreamEndCapture cuStreamIsCapturing cuStreamGetCaptureInfo_v2
cuStreamGetCaptureInfo_v3 cuThreadExchangeStreamCaptureMode cuLaunchHostFunc cuEventDestroy_v2 cuEventRecord
cuEventRecordWithFlags cuEventSynchronize cuEventQuery cuEventElapsedTime cuEventElapsedTime_v2 cuFuncSetAttribute
cuFuncSetCacheConfig cuFuncSetSharedMemConfig cuFuncGetName cuFuncGetParamInfo
cuOccupancyMaxActiveBlocksPerMultiprocessor cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
cuOccupancyAvailableDynamicSMemPerBlock cuLibraryLoadData cuLibraryLoadFromFile cuLibraryGetKernel cuLibraryGetGlobal
cuLibraryGetManaged cuLibraryUnload cuGraphCreate cuGraphClone cuGraphDestroy cuGraphGetNodes cuGraphGetRootNodes
cuGraphNodeGetType cuGraphAddKernelNode_v2 cuGraphAddMemsetNode cuGraphAddHostNode cuGraphAddEmptyNode
cuGraphAddChildGraphNode cuGraphAddDependencies_v2 cuGraphKernelNodeSetParams_v2 cuGraphExecKernelNodeSetParams_v2
cuGraphInstantiateWithFlags cuGraphUpload cuGraphLaunch cuGraphExecUpdate_v2 cuGraphExecDestroy
`
  .trim()
  .split(/\s+/);

const RENAMED = {
  cuDeviceGetCount: 'cudaGetDeviceCount',
  cuCtxSynchronize: 'cudaDeviceSynchronize',
  cuCtxGetLimit: 'cudaDeviceGetLimit',
  cuCtxSetLimit: 'cudaDeviceSetLimit',
  cuCtxGetCacheConfig: 'cudaDeviceGetCacheConfig',
  cuCtxSetCacheConfig: 'cudaDeviceSetCacheConfig',
  cuCtxGetStreamPriorityRange: 'cudaDeviceGetStreamPriorityRange',
  cuMemAlloc_v2: 'cudaMalloc',
  cuMemAllocPitch_v2: 'cudaMallocPitch',
  cuMemAllocManaged: 'cudaMallocManaged',
  cuMemAllocHost_v2: 'cudaMallocHost',
  cuMemAllocAsync: 'cudaMallocAsync',
  cuMemAllocFromPoolAsync: 'cudaMallocFromPoolAsync',
  cuMemFree_v2: 'cudaFree',
  cuMemFreeHost: 'cudaFreeHost',
  cuMemFreeAsync: 'cudaFreeAsync',
  cuMemHostAlloc: 'cudaHostAlloc',
  cuMemHostRegister_v2: 'cudaHostRegister',
  cuMemHostUnregister: 'cudaHostUnregister',
  cuMemHostGetDevicePointer_v2: 'cudaHostGetDevicePointer',
  cuMemHostGetFlags: 'cudaHostGetFlags',
  cuStreamCreate: 'cudaStreamCreateWithFlags',
  cuEventCreate: 'cudaEventCreateWithFlags',
  cuKernelGetFunction: 'cudaGetKernel',
  cuStreamBeginCapture_v2_ptsz: 'cudaStreamBeginCapture_ptsz',
};

/** The driver calls that take the same arguments as a runtime call, and do the same. */
export function driverTwins(calls: Readonly<Record<string, Call>>): Record<string, Call> {
  const pairs = [...SAME_NAME.map((name) => [name, name.replace('cu', 'cuda')]), ...Object.entries(RENAMED)];
  return Object.fromEntries(
    pairs.map(([driver, runtime]) => [driver, calls[runtime] ?? calls[runtime.replace(/_v\d$/, '')]]),
  );
}
