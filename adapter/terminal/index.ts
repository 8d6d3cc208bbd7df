import { COMMANDS } from './commands/index';
import { referenceOf } from './output/help';

export type { Completion } from './input/completion';
export type { Frontend } from './context';
export { Interpreter } from './interpreter';
export { printable } from './output/layout';

export const commandReference = (): string => referenceOf(COMMANDS);
