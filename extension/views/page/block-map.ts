import type { BlockMap, LaneGroup } from '../../../adapter/engine/views/protocol';
import { STATE_MARKS } from '../messages';
import { describeGroup, groupOf, inBrackets, placeOf } from '../wording';
import { clamp, counted, element, stepOf } from './dom';

/** With more warps than this, their rows are thinner. */
const TALLEST = 16;

export const threadsIn = ({ blockDim: [x, y, z] }: BlockMap): number => x * y * z;

function spanning(node: HTMLElement, lane: number, length: number): HTMLElement {
  node.style.gridColumn = `${lane + 1} / span ${length}`;
  return node;
}

/** One bar for each stretch of neighbouring lanes, with their line on it. */
function barsOf(group: LaneGroup, warp: number): HTMLElement[] {
  const { lanes, state, line = '', label } = group;
  const bits = [...(lanes >>> 0).toString(2)].reverse().join('');
  return [...bits.matchAll(/1+/g)].map(({ index, 0: { length } }) => {
    const text = length > 2 || !line ? `${STATE_MARKS[state]} ${line}` : `${line}`;
    const title = `warp ${warp}, ${label}: ${describeGroup(group)}`;
    return spanning(element('div', { className: `bar ${state}`, title }, text), index, length);
  });
}

function legendOf(map: BlockMap): HTMLElement[] {
  const places = new Map<string, { group: LaneGroup; threads: number }>();
  for (const group of map.warps.flat()) {
    const threads =
      (places.get(describeGroup(group))?.threads ?? 0) + (group.lanes >>> 0).toString(2).replaceAll('0', '').length;
    places.set(describeGroup(group), { group, threads });
  }
  return [...places].map(([text, { group, threads }]) =>
    element(
      'li',
      {},
      element('span', { className: `bar ${group.state}` }, STATE_MARKS[group.state]),
      `${counted(threads)} ${text}`,
    ),
  );
}

/** A row for each warp of the block. A click, or the arrow keys and Enter, choose a thread. */
export class BlockMapView {
  private readonly warps = element('div', {
    className: 'warps',
    tabIndex: 0,
    role: 'application',
    ariaLabel: 'Map of the block. Arrow keys choose a thread, and Enter moves the focus to it.',
  });
  private readonly legend = element('ul', { className: 'legend' });
  private readonly spoken = element('div', { className: 'spoken', ariaLive: 'polite' });
  readonly root = element('section', { className: 'map' }, this.warps, this.legend, this.spoken);
  private readonly cursorMark = element('div', { className: 'cursor' });
  private map: BlockMap | undefined;
  private cursor = 0;

  constructor(private readonly chosen: (thread: number) => void) {
    this.warps.onkeydown = (event) => this.press(event);
  }

  show(map: BlockMap): void {
    this.map = map;
    const rows = map.warps.map((groups, warp) => {
      const lanes = element('div', { className: 'warp-lanes' }, ...groups.flatMap((group) => barsOf(group, warp)));
      lanes.onclick = ({ clientX }) => {
        const { left, width } = lanes.getBoundingClientRect();
        const thread = 32 * warp + clamp(Math.floor((32 * (clientX - left)) / width), 0, 31);
        if (thread < threadsIn(map)) this.chosen(thread);
      };
      if (warp === map.focus >> 5) lanes.append(spanning(element('div', { className: 'focus' }), map.focus & 31, 1));
      return element('div', { className: 'warp' }, element('span', { title: `warp ${warp}` }, `${warp}`), lanes);
    });
    this.warps.classList.toggle('many', rows.length > TALLEST);
    this.warps.replaceChildren(...rows);
    this.legend.replaceChildren(...legendOf(map));
    this.moveCursor(map.focus);
  }

  private moveCursor(thread: number): void {
    this.cursor = thread;
    this.warps.children[thread >> 5].lastElementChild!.append(spanning(this.cursorMark, thread & 31, 1));
  }

  private press(event: KeyboardEvent): void {
    const { map, cursor } = this;
    const step = stepOf(event, 8);
    if (event.key === 'Enter') this.chosen(cursor);
    if (!step || !map) return;
    event.preventDefault();
    const [warp, lane] = [
      clamp((cursor >> 5) + step[0], 0, map.warps.length - 1),
      clamp((cursor & 31) + step[1], 0, 31),
    ];
    this.moveCursor(Math.min(32 * warp + lane, threadsIn(map) - 1));
    const { thread } = placeOf(map, this.cursor);
    this.spoken.textContent = `thread ${inBrackets(thread)}, ${describeGroup(groupOf(map, this.cursor)!)}`;
  }
}
