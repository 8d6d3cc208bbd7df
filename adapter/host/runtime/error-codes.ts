/** `cudaError_t` */
export const RUNTIME_CODES = {
  cudaSuccess: 0,
  cudaErrorInvalidValue: 1,
  cudaErrorMemoryAllocation: 2,
  cudaErrorInitializationError: 3,
  cudaErrorCudartUnloading: 4,
  cudaErrorProfilerDisabled: 5,
  cudaErrorProfilerNotInitialized: 6,
  cudaErrorProfilerAlreadyStarted: 7,
  cudaErrorProfilerAlreadyStopped: 8,
  cudaErrorInvalidConfiguration: 9,
  cudaErrorInvalidPitchValue: 12,
  cudaErrorInvalidSymbol: 13,
  cudaErrorInvalidHostPointer: 16,
  cudaErrorInvalidDevicePointer: 17,
  cudaErrorInvalidTexture: 18,
  cudaErrorInvalidTextureBinding: 19,
  cudaErrorInvalidChannelDescriptor: 20,
  cudaErrorInvalidMemcpyDirection: 21,
  cudaErrorAddressOfConstant: 22,
  cudaErrorTextureFetchFailed: 23,
  cudaErrorTextureNotBound: 24,
  cudaErrorSynchronizationError: 25,
  cudaErrorInvalidFilterSetting: 26,
  cudaErrorInvalidNormSetting: 27,
  cudaErrorMixedDeviceExecution: 28,
  cudaErrorNotYetImplemented: 31,
  cudaErrorMemoryValueTooLarge: 32,
  cudaErrorStubLibrary: 34,
  cudaErrorInsufficientDriver: 35,
  cudaErrorCallRequiresNewerDriver: 36,
  cudaErrorInvalidSurface: 37,
  cudaErrorDuplicateVariableName: 43,
  cudaErrorDuplicateTextureName: 44,
  cudaErrorDuplicateSurfaceName: 45,
  cudaErrorDevicesUnavailable: 46,
  cudaErrorIncompatibleDriverContext: 49,
  cudaErrorMissingConfiguration: 52,
  cudaErrorPriorLaunchFailure: 53,
  cudaErrorLaunchMaxDepthExceeded: 65,
  cudaErrorLaunchFileScopedTex: 66,
  cudaErrorLaunchFileScopedSurf: 67,
  cudaErrorSyncDepthExceeded: 68,
  cudaErrorLaunchPendingCountExceeded: 69,
  cudaErrorInvalidDeviceFunction: 98,
  cudaErrorNoDevice: 100,
  cudaErrorInvalidDevice: 101,
  cudaErrorDeviceNotLicensed: 102,
  cudaErrorSoftwareValidityNotEstablished: 103,
  cudaErrorStartupFailure: 127,
  cudaErrorInvalidKernelImage: 200,
  cudaErrorDeviceUninitialized: 201,
  cudaErrorMapBufferObjectFailed: 205,
  cudaErrorUnmapBufferObjectFailed: 206,
  cudaErrorArrayIsMapped: 207,
  cudaErrorAlreadyMapped: 208,
  cudaErrorNoKernelImageForDevice: 209,
  cudaErrorAlreadyAcquired: 210,
  cudaErrorNotMapped: 211,
  cudaErrorNotMappedAsArray: 212,
  cudaErrorNotMappedAsPointer: 213,
  cudaErrorECCUncorrectable: 214,
  cudaErrorUnsupportedLimit: 215,
  cudaErrorDeviceAlreadyInUse: 216,
  cudaErrorPeerAccessUnsupported: 217,
  cudaErrorInvalidPtx: 218,
  cudaErrorInvalidGraphicsContext: 219,
  cudaErrorNvlinkUncorrectable: 220,
  cudaErrorJitCompilerNotFound: 221,
  cudaErrorUnsupportedPtxVersion: 222,
  cudaErrorJitCompilationDisabled: 223,
  cudaErrorUnsupportedExecAffinity: 224,
  cudaErrorUnsupportedDevSideSync: 225,
  cudaErrorContained: 226,
  cudaErrorInvalidSource: 300,
  cudaErrorFileNotFound: 301,
  cudaErrorSharedObjectSymbolNotFound: 302,
  cudaErrorSharedObjectInitFailed: 303,
  cudaErrorOperatingSystem: 304,
  cudaErrorInvalidResourceHandle: 400,
  cudaErrorIllegalState: 401,
  cudaErrorLossyQuery: 402,
  cudaErrorSymbolNotFound: 500,
  cudaErrorNotReady: 600,
  cudaErrorIllegalAddress: 700,
  cudaErrorLaunchOutOfResources: 701,
  cudaErrorLaunchTimeout: 702,
  cudaErrorLaunchIncompatibleTexturing: 703,
  cudaErrorPeerAccessAlreadyEnabled: 704,
  cudaErrorPeerAccessNotEnabled: 705,
  cudaErrorSetOnActiveProcess: 708,
  cudaErrorContextIsDestroyed: 709,
  cudaErrorAssert: 710,
  cudaErrorTooManyPeers: 711,
  cudaErrorHostMemoryAlreadyRegistered: 712,
  cudaErrorHostMemoryNotRegistered: 713,
  cudaErrorHardwareStackError: 714,
  cudaErrorIllegalInstruction: 715,
  cudaErrorMisalignedAddress: 716,
  cudaErrorInvalidAddressSpace: 717,
  cudaErrorInvalidPc: 718,
  cudaErrorLaunchFailure: 719,
  cudaErrorCooperativeLaunchTooLarge: 720,
  cudaErrorTensorMemoryLeak: 721,
  cudaErrorNotPermitted: 800,
  cudaErrorNotSupported: 801,
  cudaErrorSystemNotReady: 802,
  cudaErrorSystemDriverMismatch: 803,
  cudaErrorCompatNotSupportedOnDevice: 804,
  cudaErrorMpsConnectionFailed: 805,
  cudaErrorMpsRpcFailure: 806,
  cudaErrorMpsServerNotReady: 807,
  cudaErrorMpsMaxClientsReached: 808,
  cudaErrorMpsMaxConnectionsReached: 809,
  cudaErrorMpsClientTerminated: 810,
  cudaErrorCdpNotSupported: 811,
  cudaErrorCdpVersionMismatch: 812,
  cudaErrorStreamCaptureUnsupported: 900,
  cudaErrorStreamCaptureInvalidated: 901,
  cudaErrorStreamCaptureMerge: 902,
  cudaErrorStreamCaptureUnmatched: 903,
  cudaErrorStreamCaptureUnjoined: 904,
  cudaErrorStreamCaptureIsolation: 905,
  cudaErrorStreamCaptureImplicit: 906,
  cudaErrorCapturedEvent: 907,
  cudaErrorStreamCaptureWrongThread: 908,
  cudaErrorTimeout: 909,
  cudaErrorGraphExecUpdateFailure: 910,
  cudaErrorExternalDevice: 911,
  cudaErrorInvalidClusterSize: 912,
  cudaErrorFunctionNotLoaded: 913,
  cudaErrorInvalidResourceType: 914,
  cudaErrorInvalidResourceConfiguration: 915,
  cudaErrorUnknown: 999,
  cudaErrorApiFailureBase: 10000,
} as const;

/** `CUresult`, less the prefix of its names. A code that both APIs have means the same in both. */
export const DRIVER_ERRORS = new Map(
  `
1:INVALID_VALUE 2:OUT_OF_MEMORY 3:NOT_INITIALIZED 4:DEINITIALIZED 5:PROFILER_DISABLED 6:PROFILER_NOT_INITIALIZED
7:PROFILER_ALREADY_STARTED 8:PROFILER_ALREADY_STOPPED 34:STUB_LIBRARY 36:CALL_REQUIRES_NEWER_DRIVER
46:DEVICE_UNAVAILABLE 100:NO_DEVICE 101:INVALID_DEVICE 102:DEVICE_NOT_LICENSED 200:INVALID_IMAGE 201:INVALID_CONTEXT
202:CONTEXT_ALREADY_CURRENT 205:MAP_FAILED 206:UNMAP_FAILED 207:ARRAY_IS_MAPPED 208:ALREADY_MAPPED
209:NO_BINARY_FOR_GPU 210:ALREADY_ACQUIRED 211:NOT_MAPPED 212:NOT_MAPPED_AS_ARRAY 213:NOT_MAPPED_AS_POINTER
214:ECC_UNCORRECTABLE 215:UNSUPPORTED_LIMIT 216:CONTEXT_ALREADY_IN_USE 217:PEER_ACCESS_UNSUPPORTED 218:INVALID_PTX
219:INVALID_GRAPHICS_CONTEXT 220:NVLINK_UNCORRECTABLE 221:JIT_COMPILER_NOT_FOUND 222:UNSUPPORTED_PTX_VERSION
223:JIT_COMPILATION_DISABLED 224:UNSUPPORTED_EXEC_AFFINITY 225:UNSUPPORTED_DEVSIDE_SYNC 226:CONTAINED
300:INVALID_SOURCE 301:FILE_NOT_FOUND 302:SHARED_OBJECT_SYMBOL_NOT_FOUND 303:SHARED_OBJECT_INIT_FAILED
304:OPERATING_SYSTEM 400:INVALID_HANDLE 401:ILLEGAL_STATE 402:LOSSY_QUERY 500:NOT_FOUND 600:NOT_READY
700:ILLEGAL_ADDRESS 701:LAUNCH_OUT_OF_RESOURCES 702:LAUNCH_TIMEOUT 703:LAUNCH_INCOMPATIBLE_TEXTURING
704:PEER_ACCESS_ALREADY_ENABLED 705:PEER_ACCESS_NOT_ENABLED 708:PRIMARY_CONTEXT_ACTIVE 709:CONTEXT_IS_DESTROYED
710:ASSERT 711:TOO_MANY_PEERS 712:HOST_MEMORY_ALREADY_REGISTERED 713:HOST_MEMORY_NOT_REGISTERED
714:HARDWARE_STACK_ERROR 715:ILLEGAL_INSTRUCTION 716:MISALIGNED_ADDRESS 717:INVALID_ADDRESS_SPACE 718:INVALID_PC
719:LAUNCH_FAILED 720:COOPERATIVE_LAUNCH_TOO_LARGE 721:TENSOR_MEMORY_LEAK 800:NOT_PERMITTED 801:NOT_SUPPORTED
802:SYSTEM_NOT_READY 803:SYSTEM_DRIVER_MISMATCH 804:COMPAT_NOT_SUPPORTED_ON_DEVICE 805:MPS_CONNECTION_FAILED
806:MPS_RPC_FAILURE 807:MPS_SERVER_NOT_READY 808:MPS_MAX_CLIENTS_REACHED 809:MPS_MAX_CONNECTIONS_REACHED
810:MPS_CLIENT_TERMINATED 811:CDP_NOT_SUPPORTED 812:CDP_VERSION_MISMATCH 900:STREAM_CAPTURE_UNSUPPORTED
901:STREAM_CAPTURE_INVALIDATED 902:STREAM_CAPTURE_MERGE 903:STREAM_CAPTURE_UNMATCHED 904:STREAM_CAPTURE_UNJOINED
905:STREAM_CAPTURE_ISOLATION 906:STREAM_CAPTURE_IMPLICIT 907:CAPTURED_EVENT 908:STREAM_CAPTURE_WRONG_THREAD
909:TIMEOUT 910:GRAPH_EXEC_UPDATE_FAILURE 911:EXTERNAL_DEVICE 912:INVALID_CLUSTER_SIZE 913:FUNCTION_NOT_LOADED
914:INVALID_RESOURCE_TYPE 915:INVALID_RESOURCE_CONFIGURATION 916:KEY_ROTATION 999:UNKNOWN
`
    .trim()
    .split(/\s+/)
    .map((entry) => [parseInt(entry), entry.split(':')[1]]),
);
