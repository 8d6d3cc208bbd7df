export { demangle } from './demangle';
export { prepare } from './prepare';
export type { ApiFailure, BuildListener, Executor, Exit, ProgramRequest, Target } from './target';
