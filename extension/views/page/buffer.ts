import {
  SHAPE_NAME,
  subscripts,
  type BufferPage,
  type HeatMap,
  type Layout,
} from '../../../adapter/engine/views/protocol';
import { button, cellElement, counted, element, remarksOn, rememberFocus } from './dom';
import { Grid } from './grid';
import { HeatMapView } from './heat-map';
import { Link, type State } from './link';

type Answer = BufferPage & { readonly view: number; readonly shape?: string };

const NOTES = { none: 'The program is not stopped. This view follows the next run.', running: 'Running…', stopped: '' };
const TALLIES = {
  nan: ['×', 'NaN or infinite'],
  changed: ['□', 'just changed'],
  uninitialized: ['?', 'uninitialised'],
};
/** Of a character of the table, and of a cell's padding, in pixels. */
const WIDTHS = { character: 7.3, padding: 18 };

const brief = (value: number): string =>
  `${Number.isInteger(value) && Math.abs(value) < 1e9 ? value : Number(value.toPrecision(4))}`;

/** A row is a row of the array, unless a long one has been wrapped. */
function rowName(row: number, { shape, columns }: Layout): string {
  return shape.length > 1 && shape.at(-1) === columns ? subscripts(row, shape.slice(0, -1)) : `${row * columns}`;
}

/** The buffer view: a heat map of the whole, above a table of the part in view. */
class BufferView {
  private page: Answer | undefined;
  private heatVersion: number | undefined;
  /** What the user has chosen in place of the declaration's. */
  private choice: { type?: string; shape?: string } = {};
  private longestText = 0;
  private readonly link = new Link<Answer>(this);
  private readonly grid = new Grid('Elements', {
    scrolled: () => this.link.refresh(),
    cursorMoved: () => this.showCursor(),
  });
  private readonly heatMap = new HeatMapView((row, column) => this.grid.moveCursor(row, column, true));
  private readonly name = element('h1');
  private readonly where = element('span', { className: 'quiet' });
  private readonly note = element('p', { className: 'note', role: 'status' });
  private readonly facts = element('div', { className: 'facts' });
  private readonly selected = element('span', { className: 'selected' });
  private readonly type = element('select', { onchange: () => this.choose({ type: this.type.value }) });
  private readonly shape = element('input', {
    title: 'Lengths such as 64, 64 or h, w. One may be *. Leave it empty for the declared shape.',
    onchange: () => this.choose({ ...this.choice, shape: this.shape.value }),
  });
  private readonly tools = element(
    'div',
    { className: 'tools', hidden: true },
    element('label', {}, 'Type', this.type),
    element('label', {}, 'Shape', this.shape),
    button('Save as .npy…', () => this.link.act('save', this.choice)),
  );
  private readonly watch = button('', () => this.link.act('watch', this.cell));
  private readonly content = element(
    'main',
    { hidden: true },
    element('section', { className: 'overview' }, this.heatMap.root, this.facts),
    this.grid.root,
    element(
      'footer',
      {},
      this.selected,
      this.watch,
      button('Who Wrote This', () => this.link.act('whoWrote', this.cell)),
    ),
  );

  constructor() {
    this.grid.root.classList.add('uniform');
    document.body.append(element('header', {}, this.name, this.where), this.tools, this.note, this.content);
  }

  changed({ activity }: State): void {
    this.note.textContent = NOTES[activity];
    // Another run counts its versions afresh.
    if (activity !== 'stopped') this.heatVersion = undefined;
  }

  question(): object {
    return { ...this.choice, rows: this.grid.rows, columns: this.grid.columns, heatVersion: this.heatVersion };
  }

  answered(page: Answer): void {
    const { layout, cells, firstRow, firstColumn, heat } = page;
    this.page = page;
    this.note.textContent = '';
    this.tools.hidden = this.content.hidden = this.content.inert = false;
    // The names in a shape may mean nothing at the next stop.
    if (page.shape === this.choice.shape && SHAPE_NAME.test(page.shape ?? ''))
      this.choice.shape = layout.shape.join(', ');
    if (heat) this.showOverview(page, heat);
    const rows = cells.map((row, i) =>
      element('tr', {}, element('th', {}, rowName(firstRow + i, layout)), ...row.map(cellElement)),
    );
    const isWrapped = layout.shape.length === 1 || layout.shape.at(-1) !== layout.columns;
    const headers = (cells[0] ?? []).map((_, i) =>
      element('th', {}, isWrapped ? `+${firstColumn + i}` : `[${firstColumn + i}]`),
    );
    for (const cell of [...headers, ...rows.flatMap((row) => [...row.cells].slice(1))])
      this.longestText = Math.max(this.longestText, cell.textContent.length);
    const pixels = (characters: number): number => Math.ceil(characters * WIDTHS.character) + WIDTHS.padding;
    this.grid.root.style.setProperty('--header', `${pixels(rowName(layout.rows - 1, layout).length)}px`);
    this.grid.show({ firstRow, firstColumn, headers: [element('th'), ...headers], rows });
    this.grid.resize(layout.rows, layout.columns, pixels(this.longestText));
    this.heatMap.showFrame(
      { first: firstRow, count: rows.length },
      { first: firstColumn, count: headers.length },
      layout,
    );
    this.showCursor();
  }

  failed(message: string): void {
    this.note.textContent = message;
    this.content.inert = true;
  }

  /** What a cell's menu and buttons act on. */
  private get cell(): { view?: number; index: number } {
    const { row, column } = this.grid.cursor;
    const { columns = 0, count = 1 } = this.page?.layout ?? {};
    return { ...this.choice, view: this.page?.view, index: Math.min(row * columns + column, count - 1) };
  }

  private choose(choice: BufferView['choice']): void {
    [this.choice, this.longestText] = [choice, 0];
    this.link.refresh();
  }

  private showOverview({ name, where, type, types, layout }: Answer, heat: HeatMap): void {
    const { least = 0, most, tallies, version } = heat;
    this.heatVersion = version;
    this.name.textContent = name;
    this.where.textContent = where;
    if (this.type.length === 0) this.type.append(...types.map((each) => element('option', {}, each)));
    this.type.value = type;
    if (document.activeElement !== this.shape) this.shape.value = layout.shape.join(', ');
    this.heatMap.show(heat, layout);
    const scale = most === undefined ? [] : [brief(least), element('span', { className: 'ramp' }), brief(most)];
    const links = Object.entries(TALLIES).flatMap(([kind, [mark, words]]) => {
      const { count, first } = tallies[kind as keyof typeof TALLIES];
      const go = (): void => {
        this.grid.moveCursor(Math.floor(first / layout.columns), first % layout.columns, true);
        this.grid.root.focus();
      };
      return count
        ? button(`${mark} ${counted(count)} ${words}`, go, { className: `tally ${kind}`, title: 'Go to the first' })
        : [];
    });
    const tiling = `Each point is the mean of ${counted(layout.tileRows)} × ${counted(layout.tileColumns)} elements`;
    this.facts.replaceChildren(
      element('div', {}, `${counted(layout.count)} elements`),
      element('div', { className: 'scale' }, ...scale),
      ...(layout.tileRows * layout.tileColumns > 1 ? [element('div', { className: 'quiet' }, tiling)] : []),
      ...links,
    );
  }

  private showCursor(): void {
    if (!this.page) return;
    const { name, layout, cells, firstRow, firstColumn } = this.page;
    const { index } = this.cell;
    const cell = cells[Math.floor(index / layout.columns) - firstRow]?.[(index % layout.columns) - firstColumn];
    const value = cell ? ` = ${[cell.text, ...remarksOn(cell)].join(', ')}` : '';
    this.selected.textContent = this.selected.title = name + subscripts(index, layout.shape) + value;
    this.watch.textContent = cell?.watched ? 'Stop Breaking on Write' : 'Break on Write';
    this.grid.root.dataset.vscodeContext = JSON.stringify({ webviewSection: 'cell', ...this.cell });
  }
}

rememberFocus();
new BufferView();
