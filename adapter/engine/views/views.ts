import type { Debugger } from '../debugger';
import type { StackFrame } from '../inspection/program';
import type { WatchTarget } from '../watchpoints/targets';
import { BufferView } from './buffer-view';
import { LaneTable } from './lane-table';
import type { BufferChoice, BufferPage, BufferRequest, InlineValues, LanesPage, LanesRequest } from './protocol';

/** The longest text beside a line. */
const INLINE_LENGTH = 40;

/** What an editor's views remember from one stop to the next. */
export class Views {
  private lanes = new LaneTable();
  private readonly buffers = new Map<number, BufferView>();

  constructor(private readonly engine: Debugger) {}

  /** A new run has nothing in common with the last. */
  reset(): void {
    this.lanes = new LaneTable();
    this.buffers.clear();
  }

  /** The program has stopped again after running, forwards or backwards. */
  moved(): void {
    for (const view of [this.lanes, ...this.buffers.values()]) view.moved();
  }

  /** The user may have changed a value. */
  edited(): void {
    for (const view of [this.lanes, ...this.buffers.values()]) view.edited();
  }

  lanesPage(frame: StackFrame, request: LanesRequest): LanesPage {
    return this.lanes.page(this.engine.stop, frame, request);
  }

  /** The address in a pointer says little, so pointers are left out. */
  inlineValues({ code, source }: StackFrame): InlineValues {
    if (!code || !source) return { firstLine: 1, values: [] };
    const { symbols } = this.engine.stop.program;
    const start = code.inlined ? undefined : symbols.framesAt(code.frame.function.entry).at(-1)?.source;
    const values = code
      .locals()
      .filter(({ expression, storage }) => expression && storage?.type.kind !== 'pointer')
      .map((value) => ({ name: value.name, text: value.text() }))
      .filter(({ text }) => text !== '<unavailable>')
      .map(({ name, text }) => ({
        name,
        text: text.length > INLINE_LENGTH ? `${text.slice(0, INLINE_LENGTH)}…` : text,
      }));
    return { firstLine: Math.min(start?.line ?? 1, source.line), values };
  }

  bufferPage(frame: StackFrame, request: BufferRequest): BufferPage {
    const targets = this.engine.listWatchpoints().map(({ request: { target } }) => target);
    const isWatched = (at: number, size: number): boolean =>
      targets.some((target) => !target.register && target.address < at + size && at < target.address + target.size);
    return this.buffer(request).page(this.engine.stop, frame, request, isWatched);
  }

  elementTarget(chosen: StackFrame, choice: BufferChoice, index: number): WatchTarget {
    const { value, frame } = this.buffer(choice).element(this.engine.stop, chosen, choice, index);
    return this.engine.targetOfValue(value, frame);
  }

  /** Sets a watchpoint on writes to an element, or removes the one that is on just that element. */
  toggleWatch(frame: StackFrame, choice: BufferChoice, index: number): void {
    const target = this.elementTarget(frame, choice, index);
    const existing = this.engine
      .listWatchpoints()
      .find(({ request }) => request.target.address === target.address && request.target.name === target.name);
    if (existing) this.engine.removeBreakpoint(existing.status.id);
    else this.engine.addWatchpoint({ target, read: false, write: true });
  }

  saveBuffer(frame: StackFrame, choice: BufferChoice, path: string): void {
    this.buffer(choice).save(this.engine.stop, frame, choice, path);
  }

  closeBuffer(id: number): void {
    this.buffers.delete(id);
  }

  private buffer({ id }: BufferChoice): BufferView {
    if (!this.buffers.has(id)) this.buffers.set(id, new BufferView());
    return this.buffers.get(id)!;
  }
}
