import { lanesOf, type Block, type Warp } from '../../../emulator/index';
import { UserError } from '../../errors';
import { ExpressionError, type SourceFrame, type Value } from '../../symbols/index';
import type { Stop } from '../control/stop';
import type { StackFrame } from '../inspection/program';
import { hasLane, WARP_SIZE } from '../lanes';
import { shownGroups } from './block-map';
import { cellOf, indicesOf } from './cells';
import type { Cell, LaneColumn, LanesPage, LanesRequest } from './protocol';

/** The bytes of an aggregate that are compared. Its one-line text shows fewer. */
const COMPARED_BYTES = 512;

interface Column extends LaneColumn {
  /** By thread. They are good for one stop. */
  readonly values: (Value | undefined)[];
  /** By thread: what tells one value from another. Cheaper than its text, which only the rows in view need. */
  readonly prints: (string | undefined)[];
}

interface Table {
  readonly block: Block;
  /** The function, or the inlined copy of it. */
  readonly instance: object;
  readonly columns: Map<string, Column>;
}

const keyOf = (name: string, added: boolean): string => `${added ? '=' : ' '}${name}`;

function printOf(value: Value, warp: Warp, lane: number): string {
  const { address, size } = value.memory ?? {};
  const bytes = address === undefined ? undefined : warp.read(lane, address, Math.min(size!, COMPARED_BYTES));
  if (!bytes) return value.text();
  return (warp.isUnwritten(lane, address!, bytes.length) ? '?' : '=') + String.fromCharCode.apply(null, bytes as never);
}

function across(code: SourceFrame, expression: string): Value | ExpressionError {
  try {
    return code.evaluateAcrossLanes(expression);
  } catch (error) {
    if (error instanceof ExpressionError) return error;
    throw error;
  }
}

/** The added expressions, the locals, and last the parameters, which seldom differ between threads. */
function columnsOf(code: SourceFrame, expressions: readonly string[]): Map<string, Column> {
  const added = expressions.map((name): LaneColumn => {
    const value = across(code, name);
    const failed = value instanceof ExpressionError;
    return { name, added: true, typeName: failed ? '' : value.typeName, problem: failed ? value.message : undefined };
  });
  const locals = code.locals().map(({ name, typeName }) => ({ name, typeName, added: false }));
  const parameters = locals.splice(0, code.parameters().length);
  const all = [...added, ...locals, ...parameters];
  return new Map(all.map((column) => [keyOf(column.name, column.added), { ...column, values: [], prints: [] }]));
}

/** Every thread's values, from its own frame of the same call as `code`. */
function readTable(stop: Stop, code: SourceFrame, expressions: readonly string[]): Table {
  const { block } = code.frame.warp;
  const columns = columnsOf(code, expressions);
  for (const warp of block.warps) {
    for (const { lanes, stack } of shownGroups(stop, warp)) {
      const peer = stack.find((at) => at.code?.instance === code.instance && at.code.frame.sameCall(code.frame))?.code;
      if (!peer) continue;
      const fill = (key: string, spread: Value | ExpressionError): void => {
        const column = columns.get(key);
        if (!column || spread instanceof ExpressionError) return;
        const values = spread.children();
        for (const lane of lanesOf(lanes)) {
          column.values[WARP_SIZE * warp.index + lane] = values[lane];
          column.prints[WARP_SIZE * warp.index + lane] = printOf(values[lane], warp, lane);
        }
      };
      for (const local of peer.lanes()) fill(keyOf(local.name, false), local);
      for (const expression of expressions) fill(keyOf(expression, true), across(peer, expression));
    }
  }
  return { block, instance: code.instance, columns };
}

/** Not before a thread has begun the call. All its values would be marked then, which tells nothing. */
function hasValues({ columns }: Table, thread: number): boolean {
  return [...columns.values()].some(({ prints, added }) => !added && prints[thread]?.startsWith('<') === false);
}

const sameBlock = (a: Block, b: Block): boolean => a.launch === b.launch && a.linearIndex === b.linearIndex;

/** The locals and added expressions of each thread of a block, and which of them the last move changed. */
export class LaneTable {
  private latest: { table: Table; stop: Stop; key: string } | undefined;
  /** What was read at this stop and at the one before: a table for each frame that was looked at. */
  private present: Table[] = [];
  private past: Table[] = [];

  /** The program has run, forwards or backwards. */
  moved(): void {
    [this.past, this.present] = [this.present, []];
    this.edited();
  }

  edited(): void {
    this.latest = undefined;
  }

  page(stop: Stop, { code }: StackFrame, { expressions = [], threads }: LanesRequest): LanesPage {
    if (!code) throw new UserError('The host has no lanes. Stop in a kernel to see them.');
    const table = this.table(stop, code, expressions);
    const before = this.past.find((old) => old.instance === table.instance && sameBlock(old.block, table.block));
    const [x, y, z] = table.block.launch.shape.block;
    const rows = indicesOf(threads, x * y * z).map((thread) => {
      const isLive = hasLane(table.block.warps[Math.floor(thread / WARP_SIZE)].live, thread % WARP_SIZE);
      const wasHere = before !== undefined && hasValues(before, thread);
      return [...table.columns].map(([key, { values, prints, added }]): Cell => {
        if (!values[thread]) return cellOf(isLive ? '<not in scope>' : '<exited>', false);
        const old = before?.columns.get(key);
        // A local that has just come into scope is new. An expression that was just added is not.
        const comparable = wasHere && (old !== undefined || !added);
        return cellOf(values[thread].text(), comparable && old?.prints[thread] !== prints[thread]);
      });
    });
    const columns = [...table.columns.values()].map(({ values: _values, prints: _prints, ...column }) => column);
    return { columns, first: threads.first, rows };
  }

  private table(stop: Stop, code: SourceFrame, expressions: readonly string[]): Table {
    const { warp, lane, pc } = code.frame;
    const key = JSON.stringify([warp.block.linearIndex, warp.index, lane, pc, warp.depth(lane), expressions]);
    const { latest } = this;
    if (latest?.stop === stop && latest.key === key && latest.table.instance === code.instance) return latest.table;
    const table = readTable(stop, code, expressions);
    this.present = [table, ...this.present.filter(({ instance }) => instance !== table.instance)];
    this.latest = { table, stop, key };
    return table;
  }
}
