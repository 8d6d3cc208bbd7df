import type { NativeFrame } from '../../host/index';
import type { StackFrame } from '../inspection/program';
import { HostFrame } from './frame';
import { isInStub, type HostPlace } from './place';

/** A stack that has overflowed has hundreds of thousands. */
const MOST_FRAMES = 1000;
/** What nvcc puts between a `<<<>>>` and the runtime. */
const LAUNCH_STUB = /^__(wrapper__)?device_stub_/;
const GENERATED = /\/tmpxft_[^/]*$/;
const WRAPPER = /\/include\/(cuda\w*\.h$|crt\/)/;
const SIGNAL = '<signal handler called>';

/** Leaves out what lies between the program and us, and between us and a host function that we call. */
function withoutOurs(frames: readonly NativeFrame[], hasCrashed: boolean): NativeFrame[] {
  const first = frames.findIndex(({ inShim }) => inShim);
  const isWaiting = first >= 0 && !frames.slice(0, first).some(({ file }) => file?.startsWith('/') && !isLibc(file));
  const start =
    hasCrashed && frames.some(({ name }) => name === SIGNAL)
      ? frames.findIndex(({ name }) => name === SIGNAL) + 1
      : isWaiting
        ? first
        : 0;
  return frames.slice(start).filter(({ inShim, name, file = '', level }) => {
    const isStub = LAUNCH_STUB.test(name) || LAUNCH_STUB.test(frames[level - 1]?.name ?? '');
    return !inShim && !isStub && !GENERATED.test(file) && !WRAPPER.test(file);
  });
}

/** Where its debug information is installed, the C library has lines, in files that are rarely there. */
function isLibc(file: string): boolean {
  return /\/(sysdeps|glibc[^/]*)\//.test(file);
}

export function isOwnFrame(
  { program: { sources }, mapPath }: HostPlace,
  { file, line }: Pick<NativeFrame, 'file' | 'line'>,
): boolean {
  const path = file?.startsWith('/') && !GENERATED.test(file) && !isLibc(file) ? mapPath(file) : undefined;
  return path !== undefined && sources.isOwn({ path, line, column: 0 });
}

/** A thread's calls as its user wrote them, innermost first. */
export function visibleFrames(place: HostPlace, thread: number, hasCrashed = false): NativeFrame[] {
  const frames = withoutOurs(place.inferior.frames(thread, MOST_FRAMES), hasCrashed);
  const own = frames.findIndex((frame) => isOwnFrame(place, frame));
  // A stub that has yet to make its call is known only by its address.
  return own >= 0 && isInStub(place, frames[own].address) ? frames.slice(own + 1) : frames;
}

export function hostStack(place: HostPlace, thread: number, hasCrashed: boolean, objects: string[]): StackFrame[] {
  const { sources } = place.program;
  return visibleFrames(place, thread, hasCrashed).map((frame) => {
    const { name, file, line, level } = frame;
    const library = !isOwnFrame(place, frame);
    const path = file && place.mapPath(file);
    const source = path && (!library || sources.exists(path)) ? sources.spell({ path, line, column: 0 }) : undefined;
    const host = new HostFrame(place, thread, level, objects);
    return { name, source, library, code: undefined, address: undefined, host };
  });
}
