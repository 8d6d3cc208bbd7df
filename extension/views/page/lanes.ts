import type { BlockMap, LaneColumn, LanesPage } from '../../../adapter/engine/views/protocol';
import { STATE_MARKS } from '../messages';
import { describeGroup, describePlace, groupOf, inBrackets, placeOf } from '../wording';
import { BlockMapView, threadsIn } from './block-map';
import { button, cellElement, element, rememberFocus } from './dom';
import { Grid } from './grid';
import { Link, type State } from './link';

const NOTES = {
  none: 'Stop in a kernel to see each of its threads here.',
  running: 'Running…',
  stopped: 'The host has no lanes. Stop in a kernel to see each of its threads here.',
};

/** The Lanes view: a map of the block, above a table with a row for each thread. */
class LanesView {
  private map: BlockMap | undefined;
  private expressions: string[] = [];
  private readonly link = new Link<LanesPage>(this);
  private readonly grid = new Grid('Values in each thread', {
    scrolled: () => this.link.refresh(),
    chosen: () => this.focus(this.span.first + this.grid.cursor.row),
  });
  private readonly blockMap = new BlockMapView((thread) => this.focus(thread));
  private readonly kernel = element('h1');
  private readonly place = button('', () => this.link.act('pick'), { title: 'Go to another thread' });
  private readonly note = element('p', { className: 'note', role: 'status' });
  private readonly scope = element(
    'select',
    { ariaLabel: 'Rows', onchange: () => this.showFocus() },
    element('option', { value: 'warp' }, 'This warp'),
    element('option', { value: 'block' }, 'Whole block'),
  );
  private readonly input = element('input', {
    placeholder: 'Add a column, such as out[i] or i % 2',
    ariaLabel: 'Add a column',
    spellcheck: false,
    onkeydown: ({ key }) => void (key === 'Enter' && this.add()),
  });
  private readonly content = element(
    'main',
    { hidden: true },
    element('header', {}, this.kernel, this.place),
    this.blockMap.root,
    element('div', { className: 'tools' }, this.scope, this.input),
    this.grid.root,
  );

  constructor() {
    document.body.append(this.content, this.note);
  }

  changed({ activity, map }: State): void {
    this.note.textContent = map ? '' : NOTES[activity];
    if (activity === 'running') return;
    const moved = map?.focus !== this.map?.focus;
    this.map = map;
    this.content.hidden = !map;
    if (!map) return;
    this.kernel.textContent = map.kernel;
    this.kernel.title = `${inBrackets(map.gridDim)} blocks of ${inBrackets(map.blockDim)} threads`;
    this.place.textContent = describePlace(placeOf(map, map.focus));
    this.blockMap.show(map);
    if (moved) this.showFocus();
  }

  question(): object | undefined {
    if (!this.map) return undefined;
    const { span, grid } = this;
    const threads = {
      first: span.first + grid.rows.first,
      count: Math.max(0, Math.min(grid.rows.count, span.count - grid.rows.first)),
    };
    return { expressions: this.expressions, threads };
  }

  answered({ columns, first, rows }: LanesPage): void {
    const { map, span } = this;
    if (!map || first < span.first || first + rows.length > span.first + span.count) return;
    this.note.textContent = columns.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : [])).join('\n');
    this.grid.resize(span.count, columns.length + 1);
    this.grid.show({
      firstRow: first - span.first,
      firstColumn: 0,
      headers: [
        element('th', {}, 'thread'),
        element('th', {}, 'line'),
        ...columns.map((column) => this.header(column)),
      ],
      rows: rows.map((cells, i) => {
        const thread = first + i;
        const group = groupOf(map, thread)!;
        const className = `${group.state === 'running' ? '' : 'inactive'} ${thread === map.focus ? 'focused' : ''}`;
        const index = placeOf(map, thread).thread.slice(0, 1 + map.blockDim.findLastIndex((length) => length > 1) || 1);
        const where = {
          className: `state ${group.state}`,
          title: describeGroup(group),
          ariaLabel: describeGroup(group),
        };
        return element(
          'tr',
          { className, ariaSelected: `${thread === map.focus}` },
          element('th', { title: `warp ${thread >> 5}, lane ${thread & 31}` }, index.join(',')),
          element('td', where, `${STATE_MARKS[group.state]} ${group.line ?? ''}`),
          ...cells.map(cellElement),
        );
      }),
    });
  }

  failed(message: string): void {
    this.note.textContent = message;
  }

  /** The threads that have rows. */
  private get span(): { first: number; count: number } {
    const all = this.map ? threadsIn(this.map) : 0;
    const first = this.scope.value === 'warp' ? (this.map?.focus ?? 0) & ~31 : 0;
    return { first, count: this.scope.value === 'warp' ? Math.min(32, all - first) : all };
  }

  private header({ name, typeName, added }: LaneColumn): HTMLElement {
    const remove = (): void => {
      this.setExpressions(this.expressions.filter((kept) => kept !== name));
      this.input.focus();
    };
    const extra = added ? [button('×', remove, { ariaLabel: `Remove ${name}`, title: `Remove ${name}` })] : [];
    return element('th', { title: typeName }, name, ...extra);
  }

  private add(): void {
    const text = this.input.value.trim();
    this.input.value = '';
    if (text) this.setExpressions([...new Set([...this.expressions, text])]);
  }

  private setExpressions(expressions: string[]): void {
    this.expressions = expressions;
    this.link.refresh();
  }

  private showFocus(): void {
    const { span, grid } = this;
    grid.resize(span.count, grid.size.columns);
    grid.moveCursor(this.map!.focus - span.first, grid.cursor.column, true);
  }

  private focus(thread: number): void {
    if (this.map) this.link.act('focus', placeOf(this.map, thread));
  }
}

rememberFocus();
new LanesView();
