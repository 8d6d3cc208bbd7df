import type * as api from './api';
import { ProgramRun } from './run';

export const launch: typeof api.launch = (options) => ProgramRun.launch({ ...options });
