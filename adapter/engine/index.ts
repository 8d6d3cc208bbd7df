export { launchAttributes, parseAttributes, type LaunchAttributes } from './attributes';
export type { Finding } from './findings';
export { Session, type RunResult, type SessionListener } from './session';
