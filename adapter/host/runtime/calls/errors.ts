import { type Call, hostCall } from '../call';
import { codeOf, describeCode } from '../status';

function lastError(clears: boolean): Call {
  return hostCall({}, (_, { lastErrors, stickyError }, { thread }) => {
    const status = stickyError ?? lastErrors.get(thread) ?? 'cudaSuccess';
    if (clears) lastErrors.delete(thread);
    return codeOf(status);
  });
}

function describing(part: 'name' | 'text'): Call {
  return hostCall({ code: 'int' }, ({ code }, _, caller) => caller.keepText(describeCode(code)[part]));
}

export const ERROR_CALLS = {
  cudaGetLastError: lastError(true),
  cudaPeekAtLastError: lastError(false),
  cudaGetErrorName: describing('name'),
  cudaGetErrorString: describing('text'),
};
