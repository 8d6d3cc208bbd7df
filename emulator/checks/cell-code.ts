import { block, brIf, load, loop, op, when, type Code, type Label, type Local } from '../jit/wasm/code';
import type { Callable, WasmFunction } from '../jit/wasm/function';
import { CELL, META, PAGE_SHIFT } from './records';

export interface PageCalls {
  readonly table: number;
  /** `(physical, shift)` gives a page's entry, or zero if there is no room. */
  readonly page: Callable;
}

/** The code that goes through the shadow cells of one lane's access. */
export class CellCode {
  readonly physical: Local;
  readonly cell: Local;
  private readonly page: Local;
  private readonly last: Local;

  constructor(
    private readonly wasm: WasmFunction,
    private readonly calls: PageCalls,
  ) {
    [this.physical, this.cell, this.page, this.last] = [0, 1, 2, 3].map(() => wasm.local());
  }

  /** The `bytes` field of a record, from that of the same access at the start of a word. */
  bytesField(aligned: Code): Code {
    return op('i32.shl', aligned, op('i32.and', this.physical, 3));
  }

  /** Points `cell` at the first of four from `physical`, unless they are not whole words of one page that has a shadow. */
  fourWords(otherwise: Label): Code {
    const { physical, cell, page } = this;
    const offset = op('i32.and', physical, 2 ** PAGE_SHIFT - 1);
    const split = op('i32.ne', op('i32.and', page.tee(this.pageEntry()), 3), 2);
    return [
      brIf(otherwise, op('i32.or', split, op('i32.gt_u', offset, 2 ** PAGE_SHIFT - 16))),
      cell.set(op('i32.add', op('i32.sub', page, 2), op('i32.mul', offset, CELL.bytes / 4))),
    ];
  }

  /** Runs code for each cell of `physical`. The page is split first if its cells have more than `2 ** finest` bytes. */
  each(bytes: Code, finest: number, body: (done: Label) => Code): Code {
    const { physical, cell, page, last, calls } = this;
    const shift = op('i32.and', page, 3);
    const lacking = finest < 2 ? op('i32.or', op('i32.eqz', page), op('i32.gt_u', shift, finest)) : op('i32.eqz', page);
    const cellAt = (offset: Code): Code =>
      op('i32.add', op('i32.and', page, ~3), op('i32.mul', op('i32.shr_u', offset, shift), CELL.bytes));
    const offset = op('i32.and', physical, 2 ** PAGE_SHIFT - 1);
    return block((skip) => [
      page.set(this.pageEntry()),
      when(lacking, brIf(skip, op('i32.eqz', page.tee(this.wasm.call(calls.page, [physical, finest]))))),
      [cell.set(cellAt(offset)), last.set(cellAt(op('i32.add', offset, op('i32.sub', bytes, 1))))],
      loop((again) => [block(body), brIf(again, op('i32.le_u', cell.tee(op('i32.add', cell, CELL.bytes)), last))]),
    ]);
  }

  private pageEntry(): Code {
    return load(this.calls.table, op('i32.shl', op('i32.shr_u', this.physical, PAGE_SHIFT), 2));
  }
}

export const alignedBytesField = (bytes: number): number => (2 ** Math.min(bytes, 4) - 1) << META.bytesShift;
