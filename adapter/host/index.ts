export { OwnBuild } from './build/own-build';
export { wrapNvcc } from './build/wrapper';
export { demangle, withoutFilePrefix } from './demangle';
export { examine } from './examine';
export { checkOutput, writeOutput } from './files';
export { prepare, ptxOfSource } from './prepare';
export type { ApiFailure, BuildListener, Executor, Exit, ProgramRequest, Target } from './target';
export { endOf, originOf } from './runtime/call-site';
export type { CallSite, HostAccess, HostAccessObserver, UnwrittenCopy } from './target';
