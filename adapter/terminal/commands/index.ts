import { CommandTable } from '../input/lookup';
import { BREAKPOINTS } from './breakpoints';
import { DATA } from './data';
import { DEVICE } from './device';
import { FOCUS } from './focus';
import { GENERAL } from './general';
import { HOST } from './host';
import { REVERSE } from './reverse';
import { RUNNING } from './running';
import { SOURCE } from './source';
import { STACK } from './stack';
import { WATCHPOINTS } from './watchpoints';

/** Every command. Help, completion and the reference in docs/commands.md all come from here. */
export const COMMANDS = new CommandTable([
  RUNNING,
  REVERSE,
  BREAKPOINTS,
  WATCHPOINTS,
  DATA,
  STACK,
  FOCUS,
  DEVICE,
  HOST,
  SOURCE,
  GENERAL,
]);
