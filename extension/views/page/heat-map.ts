import { TILE, type HeatMap, type Layout, type Span } from '../../../adapter/engine/views/protocol';
import { clamp, element } from './dom';

/** The canvas's longer side and the least for its shorter one, in pixels of the page. */
const SIDE = { longest: 256, least: 24 };
/** In hundredths of the page's height. */
const TALLEST = 37;
/** Crosses on more tiles than this would hide the picture. */
const MOST_MARKS = 600;

function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--vscode-${name}`);
}

/** 256 colours, four bytes each. They differ in lightness as well as in hue. */
function ramp(): Uint8ClampedArray {
  const context = new OffscreenCanvas(256, 1).getContext('2d')!;
  const gradient = context.createLinearGradient(0, 0, 256, 0);
  ['heatLow', 'heatMiddle', 'heatHigh'].forEach((name, i) =>
    gradient.addColorStop(i / 2, themeColour(`warpstep-${name}`)),
  );
  context.fillStyle = gradient;
  context.fillRect(0, 0, 256, 1);
  return context.getImageData(0, 0, 256, 1).data;
}

/** The whole buffer as a picture, with a frame around the part that the table shows. */
export class HeatMapView {
  private readonly canvas = element('canvas', { role: 'img', ariaLabel: 'Heat map of the whole buffer' });
  private readonly frame = element('div', { className: 'frame' });
  readonly root = element('div', { className: 'heat' }, this.canvas, this.frame);
  private shown: { heat: HeatMap; layout: Layout } | undefined;

  constructor(chosen: (row: number, column: number) => void) {
    this.root.onpointerdown = this.root.onpointermove = ({ buttons, clientX, clientY }) => {
      if (buttons !== 1 || !this.shown) return;
      const { left, top, width, height } = this.canvas.getBoundingClientRect();
      const { rows, columns } = this.shown.layout;
      chosen(Math.floor((rows * (clientY - top)) / height), Math.floor((columns * (clientX - left)) / width));
    };
    // The editor sets a theme's colours as the style of the root.
    new MutationObserver(() => this.draw()).observe(document.documentElement, { attributeFilter: ['style'] });
  }

  show(heat: HeatMap, layout: Layout): void {
    this.shown = { heat, layout };
    const scale = SIDE.longest / Math.max(layout.rows, layout.columns);
    const [width, height] = [layout.columns, layout.rows].map((length) =>
      Math.max(SIDE.least, Math.round(length * scale)),
    );
    // A short window leaves its room to the table.
    const fitted = (pixels: number): string => `min(${pixels}px, ${(TALLEST * pixels) / SIDE.longest}vh)`;
    Object.assign(this.canvas.style, { width: fitted(width), height: fitted(height) });
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.draw();
  }

  showFrame(rows: Span, columns: Span, layout: Layout): void {
    const percent = (part: number, whole: number): string => `${100 * clamp(part / whole, 0, 1)}%`;
    const start = (first: number, whole: number): string => `min(${percent(first, whole)}, 100% - var(--least))`;
    this.frame.hidden = rows.count === layout.rows && columns.count === layout.columns;
    Object.assign(this.frame.style, {
      ...{ top: start(rows.first, layout.rows), height: percent(rows.count, layout.rows) },
      ...{ left: start(columns.first, layout.columns), width: percent(columns.count, layout.columns) },
    });
  }

  private draw(): void {
    if (!this.shown) return;
    const { width, height, tiles: encoded } = this.shown.heat;
    const [tiles, colours, image] = [atob(encoded), ramp(), new ImageData(width, height)];
    const marked: Record<'nan' | 'changed', number[]> = { nan: [], changed: [] };
    for (let tile = 0; tile < width * height; tile++) {
      const [flags, level] = [tiles.charCodeAt(2 * tile), tiles.charCodeAt(2 * tile + 1)];
      // A tile with no number stays clear, and the hatching behind the canvas shows.
      if (flags & TILE.number) for (let i = 0; i < 4; i++) image.data[4 * tile + i] = colours[4 * level + i];
      if (flags & TILE.nan) marked.nan.push(tile);
      if (flags & TILE.changed) marked.changed.push(tile);
    }
    const source = new OffscreenCanvas(width, height);
    source.getContext('2d')!.putImageData(image, 0, 0);
    const context = this.canvas.getContext('2d')!;
    context.reset();
    context.imageSmoothingEnabled = false;
    context.drawImage(source, 0, 0, this.canvas.width, this.canvas.height);
    this.outline(context, new Set(marked.changed));
    this.cross(context, marked.nan);
  }

  /** The left, top, right and bottom of a tile on the canvas. */
  private edges(tile: number): [number, number, number, number] {
    const { width, height } = this.shown!.heat;
    const [across, down] = [this.canvas.width / width, this.canvas.height / height];
    const [left, top] = [(tile % width) * across, Math.floor(tile / width) * down];
    return [left, top, left + across, top + down];
  }

  /** Draws round each patch of changed tiles. */
  private outline(context: CanvasRenderingContext2D, tiles: ReadonlySet<number>): void {
    const { width } = this.shown!.heat;
    const path = new Path2D();
    for (const tile of tiles) {
      const [left, top, right, bottom] = this.edges(tile);
      if (!tiles.has(tile - width)) line(path, left, top, right, top);
      if (!tiles.has(tile + width)) line(path, left, bottom, right, bottom);
      if (tile % width === 0 || !tiles.has(tile - 1)) line(path, left, top, left, bottom);
      if ((tile + 1) % width === 0 || !tiles.has(tile + 1)) line(path, right, top, right, bottom);
    }
    stroke(context, path, 'editor-foreground');
  }

  private cross(context: CanvasRenderingContext2D, tiles: readonly number[]): void {
    const [path, reach] = [new Path2D(), 4 * devicePixelRatio];
    context.fillStyle = themeColour('errorForeground');
    for (const tile of tiles) {
      const [left, top, right, bottom] = this.edges(tile);
      context.fillRect(left, top, right - left, bottom - top);
      if (tiles.length > MOST_MARKS) continue;
      const [x, y] = [(left + right) / 2, (top + bottom) / 2];
      line(path, x - reach, y - reach, x + reach, y + reach);
      line(path, x - reach, y + reach, x + reach, y - reach);
    }
    stroke(context, path, 'errorForeground');
  }
}

function line(path: Path2D, x: number, y: number, toX: number, toY: number): void {
  path.moveTo(x, y);
  path.lineTo(toX, toY);
}

/** With a rim, so that it shows on any colour. */
function stroke(context: CanvasRenderingContext2D, path: Path2D, colour: string): void {
  for (const [name, width] of [
    ['editor-background', 3.5],
    [colour, 1.5],
  ] as const) {
    Object.assign(context, { strokeStyle: themeColour(name), lineWidth: width * devicePixelRatio, lineCap: 'square' });
    context.stroke(path);
  }
}
