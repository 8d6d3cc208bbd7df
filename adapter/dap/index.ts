import { Adapter } from './adapter';

/** Speaks the Debug Adapter Protocol on standard input and output, and ends the process when the client has gone. */
export function serveDap(): void {
  const adapter = new Adapter();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => adapter.shutdown());
  adapter.start(process.stdin, process.stdout);
}
