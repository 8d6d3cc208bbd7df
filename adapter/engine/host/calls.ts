import type { Launch } from '../../../emulator/index';
import type { ApiCall, CallFailure, CallSite, CudaProcess } from '../../host/index';
import type { Viewpoint } from '../../symbols/index';
import type { Breakpoint } from '../breakpoints/breakpoint';
import type { StopCause } from '../control/stop';
import { HOST } from '../control/threads';
import { stoppingAmong } from './arrivals';
import { decodeArguments, isLaunch, type CallArgument } from './call-arguments';

/** Stops that are switched on and off like those for findings. */
export const CALL_FILTERS = {
  launch: { title: 'Kernel launch', description: 'Stop in the host code that launches a kernel or a graph.' },
  'failed-call': { title: 'Any failed call', description: 'Stop after each CUDA call that returns an error.' },
};

export type CallFilter = keyof typeof CALL_FILTERS;

const KEPT_CALLS = 10_000;
/** Noting a call's line takes as long as a small call, so a long run does it only this often after each stop. */
const TRACED_CALLS = 2000;

/** A call that the program has made, or is making. */
export class CallRecord {
  /** Undefined until it returns. */
  result: string | undefined;
  /** The id of the first launch that it ran. */
  launch: number | undefined;
  site: () => CallSite | undefined = () => undefined;

  constructor(
    /** From 1. */
    readonly number: number,
    readonly name: string,
    readonly args: () => CallArgument[],
  ) {}

  get text(): string {
    const args = this.args().map(({ name, text }) => `${name}=${text}`);
    return `${this.name}(${args.join(', ')})`;
  }
}

/** What the calls take from the run. */
export interface CallsOwner {
  breakpoints(): readonly Breakpoint[];
  stopsAt(filter: CallFilter): boolean;
  /** Where a condition or a log message is evaluated: among the call's arguments, and else in its caller. */
  viewpoint(call: CallRecord): Pick<Viewpoint, 'evaluate'>;
  log(lines: string[]): void;
  stop(cause: StopCause): Promise<void>;
}

/** The list of a run's API calls, and the stops at them. They need no gdb. */
export class Calls {
  private records: CallRecord[] = [];
  /** More than one while a host function that CUDA has called makes calls of its own. */
  private readonly open: { record: CallRecord; call: ApiCall; traced: boolean; blamed?: boolean }[] = [];
  private count = 0;
  private untilUntraced = TRACED_CALLS;

  constructor(private readonly owner: CallsOwner) {}

  /** The latest ones, oldest first. */
  list(): CallRecord[] {
    return this.records.slice(-KEPT_CALLS);
  }

  /** The call in which a thread is waiting. */
  get present(): { readonly record: CallRecord; readonly call: ApiCall } | undefined {
    return this.open.at(-1);
  }

  launchBegun({ id }: Launch): void {
    if (this.present) this.present.record.launch ??= id;
  }

  /** The line that led to a launch. */
  siteOf(launch: Launch | undefined): CallSite | undefined {
    return launch && this.records.findLast((record) => (record.launch ?? Infinity) <= launch.id)?.site();
  }

  /** A failure that has stopped the program as a finding does not stop it again. */
  stopped({ finding }: StopCause): void {
    this.untilUntraced = TRACED_CALLS;
    if (finding?.kind === 'api-error' && this.present) this.open.at(-1)!.blamed = true;
  }

  async before(call: ApiCall, cuda: CudaProcess): Promise<void> {
    const record = new CallRecord(++this.count, call.name, decodeArguments(call, cuda));
    if (this.records.push(record) > 2 * KEPT_CALLS) this.records = this.list();
    this.open.push({ record, call, traced: false });
    if (this.untilUntraced-- > 0) await this.trace();
    const named = this.owner.breakpoints().filter((one) => one.calls.has(call.name) && !one.request.disabled);
    const { stopping, excuses } = stoppingAmong(named, this.owner.viewpoint(record), this.owner);
    const breakpointIds = stopping.map(({ status }) => status.id);
    if (breakpointIds.length > 0)
      await this.stop([record.text, ...excuses], { reason: 'function breakpoint', breakpointIds });
    else if (this.owner.stopsAt('launch') && isLaunch(call)) await this.stop([record.text], { reason: 'launch' });
  }

  async after(failure: CallFailure | undefined): Promise<void> {
    const { record, blamed } = this.open.at(-1)!;
    record.result = failure?.error ?? 'success';
    if (failure && !blamed && this.owner.stopsAt('failed-call')) {
      await this.stop([`${record.text} failed with ${failure.error}: ${failure.cause}`], { reason: 'failed call' });
    }
    this.open.pop();
  }

  private async trace(): Promise<void> {
    const open = this.open.at(-1)!;
    if (!open.traced) open.record.site = await open.call.trace();
    open.traced = true;
  }

  private async stop(lines: string[], cause: Pick<StopCause, 'reason' | 'breakpointIds'>): Promise<void> {
    await this.trace();
    await this.owner.stop({ ...cause, thread: HOST, message: lines.join('\n'), hostLine: this.present!.record.site() });
  }
}
