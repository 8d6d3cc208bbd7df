import { RESERVED_SHARED } from '../../isa/address-map';
import { EXIT, GROUP_FIELDS, ROTA, ROW, STATE, TURN_EPOCHS, WARP } from '../state';
import {
  block,
  br,
  brIf,
  increase,
  load,
  loop,
  op,
  store,
  when,
  type Code,
  type Label,
  type Local,
} from '../wasm/code';
import { WasmFunction, type Callable } from '../wasm/function';

/** What the checks do when the rota passes a barrier, and when it gives a new block its turn. */
export interface RotaChecks {
  readonly barrier: Code;
  readonly turn: Code;
}

const fill = (address: Code, byte: number, length: Code): Code => op('memory.fill', address, byte, length);

/** The function of `(first warp, x, y, z)` that makes an arena ready for the block with those indices. */
export function blockStarter(memory: WebAssembly.Memory, checked: boolean): Callable {
  const wasm = new WasmFunction(4);
  const [warp, ...index] = wasm.parameters;
  const [arena, threads] = [wasm.local(), wasm.local()];
  const plane = (count: number): Code => op('i32.add', arena, op('i32.mul', load(STATE.plane), count));
  const lanes = op('select', -1, op('i32.sub', op('i32.shl', 1, threads), 1), op('i32.ge_u', threads, 32));
  const fields: Partial<Record<keyof typeof WARP, Code>> = {
    ...{ 'ctaid.x': index[0], 'ctaid.y': index[1], 'ctaid.z': index[2], probed: 0 },
    ...(checked ? { tainted: 0, fenced: 0, acquired: 0, exchanged: 0, synced: 0 } : {}),
    ...{ pc: load(STATE.entryPc), lanes, stack: load(STATE.entryStack), depth: 1 },
    frame: op('i32.add', warp, load(STATE.entryFrame)),
  };
  // Shared memory is unwritten, except for the reserved part at the start.
  const shadows = [
    fill(plane(1), 255, load(STATE.sharedBytes)),
    fill(plane(1), 0, RESERVED_SHARED.size),
    fill(plane(2), 0, load(STATE.sharedBytes)),
  ];
  return wasm.instantiate('start block', memory, [
    fill(arena.tee(op('i32.sub', warp, load(STATE.sharedBytes))), 0, RESERVED_SHARED.size),
    checked ? shadows : [],
    threads.set(load(STATE.threads)),
    loop((again) => [
      Object.entries(fields).map(([name, value]) => store(WARP[name as keyof typeof WARP], value, warp)),
      warp.update('i32.add', load(STATE.warpBytes)),
      brIf(again, op('i32.gt_s', threads.tee(op('i32.sub', threads, 32)), 0)),
    ]),
    0,
  ]);
}

/**
 * Passes the turn as the scheduler would, while nothing is unusual: whole warps come to one `__syncthreads()` or to
 * their end, and blocks follow each other in one arena. `Handover` says when, and catches up afterwards.
 */
export class Rota {
  private readonly warp: Local;
  private readonly bit: Local;
  private readonly other: Local;
  private readonly cursor: Local;

  constructor(
    private readonly wasm: WasmFunction,
    private readonly startBlock: Callable,
    private readonly checks: RotaChecks | undefined,
  ) {
    [this.warp, this.bit, this.other, this.cursor] = [0, 1, 2, 3].map(() => wasm.local());
  }

  /** Goes to `declined` with nothing changed, or else leaves the next warp's group in `STATE`. */
  pass(status: Code, declined: Label): Code {
    const { warp, bit } = this;
    return [
      brIf(declined, op('i32.eqz', load(ROTA.open))),
      brIf(declined, op('i32.ne', load(STATE.lanes), load(WARP.lanes, warp.tee(load(STATE.warp))))),
      bit.set(op('i32.shl', 1, load(WARP.warpid, warp))),
      when(op('i32.eq', status, EXIT.barrier), this.arrive(declined), [
        brIf(declined, op('i32.ne', status, EXIT.exit)),
        brIf(declined, op('i32.and', op('i32.eq', load(ROTA.live), bit), op('i32.eqz', load(ROTA.blocksLeft)))),
        store(ROTA.live, op('i32.xor', load(ROTA.live), bit)),
      ]),
      store(ROTA.moved, op('i32.or', load(ROTA.moved), bit)),
      when(op('i32.eq', load(ROTA.live), load(ROTA.waiting)), when(load(ROTA.live), this.release(), this.nextBlock())),
      store(STATE.warp, warp.tee(this.lowest(op('i32.xor', load(ROTA.live), load(ROTA.waiting))))),
      GROUP_FIELDS.map((field) => store(STATE[field], load(WARP[field], warp))),
    ];
  }

  private lowest(warps: Code): Code {
    return op('i32.add', load(ROTA.first), op('i32.mul', op('i32.ctz', warps), load(STATE.warpBytes)));
  }

  /** Warps that wait in different places are for the checks to hear of. */
  private arrive(declined: Label): Code {
    const { warp, bit, other, cursor } = this;
    const next = op('i32.add', load(STATE.pc), 1);
    const firstLane = (of: Code): Code => op('i32.add', of, op('i32.shl', op('i32.ctz', load(WARP.lanes, of)), 2));
    const returnIn = (of: Code): Code => load(WARP.returns, op('i32.add', firstLane(of), cursor));
    const samePlace = [
      other.set(this.lowest(load(ROTA.waiting))),
      brIf(declined, op('i32.ne', load(WARP.pc, other), next)),
      brIf(declined, op('i32.ne', load(WARP.depth, other), load(STATE.depth))),
      cursor.set(op('i32.mul', load(STATE.depth), ROW)),
      cursor.update('i32.sub', ROW),
      block((done) =>
        loop((again) => [
          brIf(done, op('i32.eqz', cursor)),
          cursor.update('i32.sub', ROW),
          brIf(declined, op('i32.ne', returnIn(warp), returnIn(other))),
          br(again),
        ]),
      ),
    ];
    return [
      when(load(ROTA.waiting), samePlace),
      GROUP_FIELDS.map((field) => store(WARP[field], field === 'pc' ? next : load(STATE[field]), warp)),
      store(ROTA.waiting, op('i32.or', load(ROTA.waiting), bit)),
    ];
  }

  private release(): Code {
    return [store(ROTA.waiting, 0), store(ROTA.released, 1), this.checks?.barrier ?? []];
  }

  private nextBlock(): Code {
    const { warp, other: carry, cursor } = this;
    const axes = ['x', 'y', 'z'] as const;
    const step = (axis: (typeof axes)[number]): Code => [
      cursor.set(op('i32.add', load(WARP[`ctaid.${axis}`], warp), carry)),
      op('select', 0, cursor, carry.tee(op('i32.eq', cursor, load(STATE[`nctaid.${axis}`])))),
    ];
    return [
      carry.set(1),
      op('drop', this.wasm.call(this.startBlock, [load(ROTA.first), ...axes.map(step)])),
      this.checks?.turn ?? [],
      store(TURN_EPOCHS.start, load(STATE.epoch), op('i32.shl', load(ROTA.blocksStarted), 2)),
      [increase(ROTA.blocksStarted, 1), increase(ROTA.blocksLeft, -1), store(ROTA.turnBudget, load(STATE.budget))],
      [store(ROTA.live, load(ROTA.launched)), store(ROTA.moved, 0), store(ROTA.released, 0)],
    ];
  }
}
