import type { HostWrite } from '../../../emulator/index';
import type { CallSite, WriteOrigin } from '../../host/index';
import { placeText } from '../watchpoints/hits';
import type { WatchTarget } from '../watchpoints/targets';
import { nameOf } from '../watchpoints/watchpoint';

const originOf = ({ origin }: HostWrite): WriteOrigin | undefined => origin as WriteOrigin | undefined;

export const lineOf = (write: HostWrite): CallSite | undefined => originOf(write)?.site?.();

export function describeHostWrite(write: HostWrite, target: WatchTarget): string {
  const origin = originOf(write);
  const covers = write.address <= target.address && target.address + target.size <= write.address + write.size;
  const what = `${covers ? '' : 'part of '}${nameOf(target)}`;
  if (!origin) return `${what} was set from outside: as an initial value, or in the debugger`;
  const { file, line } = lineOf(write) ?? {};
  if (origin.writeBack) return `the host wrote ${what}, some time before the ${origin.call}${placeText(file, line)}`;
  return `the host wrote ${what} with ${origin.call}${placeText(file, line)}`;
}
