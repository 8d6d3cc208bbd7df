import { COMMANDS } from './commands/index';
import { referenceOf } from './help';

export type { Completion } from './completion';
export type { Frontend } from './context';
export { Interpreter } from './interpreter';
export { printable } from './layout';

export const commandReference = (): string => referenceOf(COMMANDS);
