export { PtxError } from './ptx/error';
export { parsePtx } from './ptx/parser';
export type * from './ptx/syntax';
export * from './ptx/types';
