import { createColors } from 'picocolors';
import { FAILURE_STATUS } from '../errors';
import { examine } from '../host/index';
import { Interruption } from './signals';
import { hasColour, print } from './terminal';

/** Gives the status to exit with. */
export async function doctor(): Promise<number> {
  const { green, red, yellow } = createColors(hasColour('stdout'));
  const cancel = new AbortController();
  const interruption = new Interruption(() => cancel.abort());
  const listener = {
    progress: (): void => {},
    diagnostics: (text: string): void => void print('stderr', text),
    signal: cancel.signal,
  };
  let ready = true;
  for await (const { subject, ok, optional, detail } of examine(listener)) {
    if (interruption.status) return interruption.status;
    const verdict = ok ? green('ok     ') : optional ? yellow('missing') : red('problem');
    print('stdout', `${verdict}  ${subject.padEnd(13)}  ${detail}\n`);
    if (!optional) ready &&= ok;
  }
  print(
    'stdout',
    ready
      ? '\nReady to run CUDA sources, executables and .ptx files.\n'
      : '\nA .ptx file needs none of what is missing.\n',
  );
  return ready ? 0 : FAILURE_STATUS;
}
