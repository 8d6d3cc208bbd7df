import type { Frame, GlobalMemory } from '../../emulator/index';
import type { SourceFrame, SourceLine, Value } from './api';
import { attempt, explaining } from './expression/error';
import type { Operand } from './expression/operand';
import { Thread } from './expression/thread';
import { lazy } from './lazy';
import type { Local, Site } from './scope/locals';
import { registerNames } from './scope/registers';
import { Scope } from './scope/scope';
import { spell } from './types';
import { LanesValue, Note, type LaneEntry } from './values/lanes';
import { OperandValue } from './values/value';
import { ScopeView } from './viewpoint';

/** A lane's frames, innermost first. */
export type StackOf = (lane: number) => readonly LaneFrame[];

export class LaneFrame extends ScopeView implements SourceFrame {
  constructor(
    memory: GlobalMemory,
    readonly frame: Frame,
    private readonly site: Site,
    private readonly stackOf: StackOf,
  ) {
    const { warp, lane } = frame;
    super(new Thread(memory, warp, lane, frame), new Scope([site.code.module], site, warp.block.launch));
  }

  get name(): string {
    return this.site.level.name;
  }

  get source(): SourceLine | undefined {
    return this.site.level.source;
  }

  get instance(): object {
    return this.site.level.instance;
  }

  get inlined(): boolean {
    return this.instance !== this.site.code.instance;
  }

  parameters(): OperandValue[] {
    return this.locals().filter((_, i) => this.stackLocals()[i].parameter);
  }

  locals(): OperandValue[] {
    return this.stackLocals().map((local, i, all) => {
      const hidden = all.slice(i + 1).some(({ name }) => name === local.name);
      const name = hidden ? `${local.name} @ line ${local.line}` : local.name;
      return new OperandValue(name, hidden ? undefined : name, local.operand(), this);
    });
  }

  lanes(): Value[] {
    return this.locals().map((value, i) => {
      const { key } = this.stackLocals()[i];
      return this.across(value, (peer) =>
        peer
          .stackLocals()
          .find((local) => local.key === key)
          ?.operand(),
      );
    });
  }

  registers(): Value[] {
    const all = registerNames(this.site.code.body).map((name) => ({ name, operand: this.names.register(name)! }));
    all.sort((a, b) => Number(Boolean(a.operand.unknown)) - Number(Boolean(b.operand.unknown)));
    return all.map(({ name, operand }) => {
      const value = new OperandValue(name, name, operand, this);
      return this.across(value, (peer) => peer.names.register(name));
    });
  }

  evaluateAcrossLanes(text: string): Value {
    const value = new OperandValue(
      text.trim(),
      text.trim(),
      explaining(text, () => this.compile(text)),
      this,
    );
    return this.across(value, (peer) => attempt(() => peer.compile(text)));
  }

  /** A stack is one object to the machine, so there the variable sets the bound. */
  override bytesFrom(address: number, size: number): number {
    const bytes = super.bytesFrom(address, size);
    if (this.thread.objectAt(address)?.space !== 'local') return bytes;
    const holders = this.stackOf(this.frame.lane).flatMap((frame) =>
      frame.locals().filter((local) => local.holds(address, 1)),
    );
    const ends = holders.map(({ memory }) => memory!.address + memory!.size - address);
    return ends.length > 0 ? Math.max(...ends) : Math.min(bytes, size);
  }

  private readonly stackLocals = lazy((): Local[] => this.names.locals().filter((local) => !local.static));

  /** For each lane of the warp, its frame for the same call as this one, or what to show if it has none. */
  private readonly peers = lazy(() => {
    const { warp } = this.frame;
    const group = warp.groups.find(({ lanes }) => lanes & (1 << this.frame.lane))?.lanes ?? 0;
    const lanes = Array.from({ length: 32 }, (_, lane) => lane).filter((lane) => warp.launched & (1 << lane));
    return lanes.map((lane) => {
      const stack = this.stackOf(lane);
      const peer = stack.find(({ frame, instance }) => instance === this.instance && frame.sameCall(this.frame));
      const active = lane === this.frame.lane || (group & (1 << lane)) !== 0;
      return { lane, active, peer, absence: stack.length === 0 ? '<exited>' : '<not in scope>' };
    });
  });

  private across(own: OperandValue, find: (peer: LaneFrame) => Operand | undefined): Value {
    const typeName = spell(own.operand.type);
    const entries = lazy(() =>
      this.peers().map(({ lane, active, peer, absence }): LaneEntry => {
        const name = `lane ${lane}${active ? '' : ' (inactive)'}`;
        const operand = peer?.frame.pc === this.frame.pc ? own.operand : peer && find(peer);
        const value = operand ? new OperandValue(name, undefined, operand, peer!) : new Note(name, typeName, absence);
        return { lane, active, value };
      }),
    );
    return new LanesValue(own, entries);
  }
}
