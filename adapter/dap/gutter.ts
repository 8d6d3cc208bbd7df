import type { DebugProtocol } from '@vscode/debugprotocol';
import type { BreakpointInfo, Debugger } from '../engine/index';
import { toBreakpoint } from './breakpoints';
import type { Client } from './client';

type Answer = DebugProtocol.SetBreakpointsResponse['body'];

/**
 * Shows the editor what console commands do to breakpoints. It adopts a new one as a bare line, and later sends that
 * back among its own. Such a line must go on meaning the command's breakpoint, with its condition.
 */
export class Gutter {
  private readonly adopted = new Set<number>();

  constructor(
    private readonly engine: Debugger,
    private readonly client: Client,
  ) {}

  /** Gives the way to report what has changed since this call. */
  remember(): () => void {
    const byId = (): Map<number, BreakpointInfo> =>
      new Map(this.engine.listBreakpoints().map((info) => [info.status.id, info]));
    const before = byId();
    return () => {
      const after = byId();
      for (const [id, info] of before) if (!after.has(id)) this.send('removed', info);
      for (const [id, info] of after) {
        const old = before.get(id);
        if (old && !old.request.disabled !== !info.request.disabled) this.send('changed', info);
        if (old || !info.status.source) continue;
        this.adopted.add(id);
        this.send('new', info);
      }
    };
  }

  /** Passes the editor's own breakpoints to `replace`. An adopted one that it has dropped or edited is removed. */
  setBreakpoints(
    args: DebugProtocol.SetBreakpointsArguments,
    replace: (args: DebugProtocol.SetBreakpointsArguments) => Answer,
  ): Answer {
    const unclaimed = new Set(this.adoptedIn(args.source?.path));
    if (unclaimed.size === 0) return replace(args);
    const given: DebugProtocol.SourceBreakpoint[] = args.breakpoints ?? args.lines?.map((line) => ({ line })) ?? [];
    const claims = given.map(({ line, condition, hitCondition, logMessage }) => {
      const info = [...unclaimed].find(({ status }) => status.source?.line === this.client.lineFromClient(line));
      return info && !condition && !hitCondition && !logMessage && unclaimed.delete(info) ? info : undefined;
    });
    const own = replace({ ...args, breakpoints: given.filter((_, i) => !claims[i]) }).breakpoints;
    for (const { status } of unclaimed) this.engine.removeBreakpoint(status.id);
    return { breakpoints: claims.flatMap((info) => (info ? this.describe(info) : own.splice(0, 1))) };
  }

  private adoptedIn(path: string | undefined): BreakpointInfo[] {
    const sources = this.engine.program?.sources;
    if (!path || !sources) return [];
    return this.engine
      .listBreakpoints()
      .filter(
        ({ status: { id, source } }) =>
          this.adopted.has(id) && source && sources.identify(source.path) === sources.identify(path),
      );
  }

  private describe({ status, request }: BreakpointInfo): DebugProtocol.Breakpoint {
    const breakpoint = toBreakpoint(this.client, status);
    return request.disabled
      ? { ...breakpoint, verified: false, message: `Disabled by a command. Type: -exec enable ${status.id}` }
      : breakpoint;
  }

  private send(reason: 'new' | 'changed' | 'removed', info: BreakpointInfo): void {
    this.client.send('breakpoint', { reason, breakpoint: this.describe(info) });
  }
}
