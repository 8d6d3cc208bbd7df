import type { Span } from '../../../adapter/engine/views/protocol';
import { clamp, element, stepOf } from './dom';

/** In pixels, as in the style sheet. */
const ROW_HEIGHT = 20;
/** Browsers cannot scroll much further. A longer table scrolls faster. */
const TALLEST = 4_000_000;

interface GridListener {
  /** Other rows or columns are in view. */
  scrolled(): void;
  cursorMoved?(): void;
  /** A click, or Enter. */
  chosen?(): void;
}

export interface Patch {
  readonly firstRow: number;
  readonly firstColumn: number;
  /** The corner, then one for each column. */
  readonly headers: readonly HTMLElement[];
  /** Each starts with its own header. */
  readonly rows: readonly HTMLTableRowElement[];
}

/** A table of any size, of which only the part in view exists. */
export class Grid {
  private readonly table = element('table', { role: 'presentation' });
  private readonly extent = element('div', { role: 'presentation' }, this.table);
  readonly root = element('div', { className: 'grid', role: 'grid', tabIndex: 0 }, this.extent);
  cursor = { row: 0, column: 0 };
  size = { rows: 0, columns: 0 };
  /** In pixels. Undefined if each column is as wide as it needs, and then all of them exist. */
  private columnWidth: number | undefined;
  private firstRow = 0;
  /** Where we put the scroll bar, which may be too coarse to tell the row. */
  private placedAt = 0;
  private patch: Patch | undefined;

  constructor(
    label: string,
    private readonly listener: GridListener,
  ) {
    this.root.ariaLabel = label;
    this.root.onscroll = () => this.follow();
    this.root.onkeydown = (event) => this.press(event);
    this.root.onmousedown = ({ target }) => this.point(target as Element);
    this.root.onclick = ({ target }) => this.point(target as Element) && listener.chosen?.();
    new ResizeObserver(() => this.scrollToRow(this.firstRow)).observe(this.root);
  }

  get rows(): Span {
    return { first: this.firstRow, count: this.wholeRows + 1 };
  }

  get columns(): Span {
    const { columnWidth = 100, root } = this;
    const first = clamp(Math.floor(root.scrollLeft / columnWidth), 0, this.size.columns - 1);
    return { first, count: Math.ceil(root.clientWidth / columnWidth) + 1 };
  }

  resize(rows: number, columns: number, columnWidth?: number): void {
    if (rows === this.size.rows && columns === this.size.columns && columnWidth === this.columnWidth) return;
    const widened = this.columnWidth !== columnWidth;
    [this.size, this.columnWidth] = [{ rows, columns }, columnWidth];
    this.cursor = this.within(this.cursor.row, this.cursor.column);
    Object.assign(this.root, { ariaRowCount: `${rows + 1}`, ariaColCount: `${columns + 1}` });
    this.extent.style.height = `${Math.min((rows + 2) * ROW_HEIGHT, TALLEST)}px`;
    if (columnWidth) {
      this.extent.style.width = `calc(var(--header) + ${columns * columnWidth}px)`;
      this.root.style.setProperty('--column', `${columnWidth}px`);
      if (widened) this.revealColumn();
    }
    this.scrollToRow(this.firstRow);
  }

  show(patch: Patch): void {
    this.patch = patch;
    const header = element('tr', { role: 'row', ariaRowIndex: '1' }, ...patch.headers);
    for (const cell of patch.headers) cell.role = 'columnheader';
    patch.rows.forEach((row, i) => {
      Object.assign(row, { role: 'row', ariaRowIndex: `${patch.firstRow + i + 2}` });
      [...row.cells].forEach((cell, j) => {
        cell.role = j ? 'gridcell' : 'rowheader';
        cell.ariaColIndex = `${j ? patch.firstColumn + j + 1 : 1}`;
      });
    });
    this.table.replaceChildren(element('thead', {}, header), element('tbody', {}, ...patch.rows));
    this.table.style.marginLeft = `${patch.firstColumn * (this.columnWidth ?? 0)}px`;
    this.markCursor();
  }

  /** Brings it into view: in the middle, if it was out of sight and `centred` is set. */
  moveCursor(row: number, column: number, centred = false): void {
    this.cursor = this.within(row, column);
    const nearest = clamp(this.firstRow, this.cursor.row - this.wholeRows + 1, this.cursor.row);
    this.markCursor();
    this.revealColumn(centred);
    this.scrollToRow(centred && nearest !== this.firstRow ? this.cursor.row - (this.wholeRows >> 1) : nearest);
    this.listener.cursorMoved?.();
  }

  private get wholeRows(): number {
    return Math.max(1, Math.floor(this.root.clientHeight / ROW_HEIGHT) - 1);
  }

  private get lastFirstRow(): number {
    return Math.max(0, this.size.rows - this.wholeRows);
  }

  private within(row: number, column: number): { row: number; column: number } {
    return { row: clamp(row, 0, this.size.rows - 1), column: clamp(column, 0, this.size.columns - 1) };
  }

  private scrollToRow(row: number): void {
    const { root, lastFirstRow } = this;
    this.firstRow = clamp(row, 0, lastFirstRow);
    root.scrollTop = lastFirstRow && (this.firstRow / lastFirstRow) * (root.scrollHeight - root.clientHeight);
    this.placedAt = root.scrollTop;
    this.listener.scrolled();
  }

  private revealColumn(centred = false): void {
    const { root, columnWidth, table } = this;
    const header = table.rows[0]?.cells[0].offsetWidth ?? 0;
    const cell = table.rows[0]?.cells[this.cursor.column + 1];
    const left = columnWidth ? this.cursor.column * columnWidth : (cell?.offsetLeft ?? header) - header;
    const room = root.clientWidth - header - (columnWidth ?? cell?.offsetWidth ?? 0);
    const nearest = clamp(root.scrollLeft, left - room, left);
    const middle = columnWidth ? left - Math.floor(room / 2 / columnWidth) * columnWidth : nearest;
    root.scrollLeft = centred && nearest !== root.scrollLeft ? middle : nearest;
  }

  private follow(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.root;
    if (scrollTop !== this.placedAt && scrollHeight > clientHeight)
      this.firstRow = Math.round(clamp(scrollTop / (scrollHeight - clientHeight), 0, 1) * this.lastFirstRow);
    this.placedAt = scrollTop;
    this.listener.scrolled();
  }

  private markCursor(): void {
    this.table.querySelector('#cursor')?.removeAttribute('id');
    const { firstRow = 0, firstColumn = 0, rows = [] } = this.patch ?? {};
    const { row, column } = this.cursor;
    const cell = column >= firstColumn ? rows[row - firstRow]?.cells[column - firstColumn + 1] : undefined;
    if (cell) cell.id = 'cursor';
    this.root.setAttribute('aria-activedescendant', cell ? 'cursor' : '');
  }

  /** Says whether the target is in a row. */
  private point(target: Element): boolean {
    const cell = target.closest<HTMLTableCellElement>('tbody :is(td, th)');
    if (!cell || !this.patch) return false;
    const row = this.patch.firstRow + cell.closest('tr')!.sectionRowIndex;
    this.cursor = this.within(row, this.patch.firstColumn + Math.max(0, cell.cellIndex - 1));
    this.markCursor();
    this.listener.cursorMoved?.();
    return true;
  }

  private press(event: KeyboardEvent): void {
    if (event.target !== this.root) return;
    const step = stepOf(event, this.wholeRows);
    if (step) this.moveCursor(this.cursor.row + step[0], this.cursor.column + step[1]);
    else if (event.key === 'Enter') this.listener.chosen?.();
    else return;
    event.preventDefault();
  }
}
