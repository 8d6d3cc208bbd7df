import { type ProgramRequest, ptxOfSource } from '../host/index';
import { print, showStatus } from './terminal';

export async function printPtx(request: ProgramRequest): Promise<void> {
  const diagnostics = (text: string): void => void print('stderr', text);
  print('stdout', await ptxOfSource(request, { progress: showStatus, diagnostics }));
}
