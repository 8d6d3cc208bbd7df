import { UserError } from '../../errors';
import { writeOutput } from '../../host/index';
import { cNameOf, ELEMENT_TYPES, elementType, type ElementType } from '../../host/kernel/elements';
import { countOf, formatNpy } from '../../host/kernel/npy';
import type { Value } from '../../symbols/index';
import type { Stop } from '../control/stop';
import type { StackFrame } from '../inspection/program';
import { renamed } from '../inspection/values';
import { formatAddress } from '../lanes';
import { cellOf, indicesOf } from './cells';
import { layoutOf, parseShape } from './layout';
import { Picture } from './picture';
import { subscripts, type BufferChoice, type BufferPage, type BufferRequest, type Layout } from './protocol';
import { findRegion, lookUp, type Region } from './region';

/** A choice, as it stands at one stop. */
interface Shown {
  readonly stop: Stop;
  readonly name: string;
  readonly region: Region;
  readonly type: ElementType;
  readonly layout: Layout;
}

function shapeOf(stop: Stop, { item, size, frame }: Region, type: ElementType, text: string | undefined): number[] {
  const available = Math.floor(size / type.bytes);
  if (available === 0) throw new UserError(`There are only ${size} bytes here, too few for one ${type.name}.`);
  if (text?.trim()) return parseShape(text, available, (length) => lookUp(stop, frame, length).value.text());
  const items = Math.floor(available / countOf(item.lengths));
  return type.bytes === item.type.bytes && items > 0 && items < Infinity ? [items, ...item.lengths] : [available];
}

function elementsOf({ stop, region, type }: Shown, first: number, count: number): Value[] {
  const text = `*(${cNameOf(type)} *)${formatAddress(region.address + first * type.bytes)}@${count}`;
  return stop.program.viewpoint(region.frame).evaluate(text).children();
}

/** It goes on counting after a restart, when a client still has the last run's heat map. */
let lastVersion = 0;

/** One array, pointer or allocation, followed from stop to stop. */
export class BufferView {
  private region: Region | undefined;
  private drawn: { key: string; launch: object | undefined; picture: Picture } | undefined;
  /** The stop at which the picture was last read, unless memory has been edited since. */
  private readAt: Stop | undefined;
  private seenSinceMove = false;
  private version = 0;

  moved(): void {
    this.drawn?.picture.moved(this.seenSinceMove);
    this.seenSinceMove = false;
  }

  edited(): void {
    this.readAt = undefined;
  }

  /** `isWatched` takes an element's address and size. */
  page(
    stop: Stop,
    frame: StackFrame,
    request: BufferRequest,
    isWatched: (at: number, size: number) => boolean,
  ): BufferPage {
    const shown = this.show(stop, frame, request);
    const { name, region, type, layout } = shown;
    const columns = indicesOf(request.columns, layout.columns);
    const rows = indicesOf(request.rows, layout.rows);
    const picture = this.picture(shown);
    const cells = rows.map((row) => {
      const first = row * layout.columns + request.columns.first;
      const count = Math.min(columns.length, layout.count - first);
      return (count > 0 ? elementsOf(shown, first, count) : []).map((value, i) => ({
        ...cellOf(value.text(), picture.changedAt(first + i)),
        watched: isWatched(region.address + (first + i) * type.bytes, type.bytes) || undefined,
      }));
    });
    return {
      ...{ name, layout, cells, where: region.where, type: type.name, types: ELEMENT_TYPES.map((each) => each.name) },
      ...{ firstRow: request.rows.first, firstColumn: request.columns.first },
      heat: request.heatVersion === this.version ? undefined : picture.heatMap(this.version),
    };
  }

  /** Named as the view names it. */
  element(stop: Stop, frame: StackFrame, choice: BufferChoice, index: number): { value: Value; frame: StackFrame } {
    const shown = this.show(stop, frame, choice);
    const { count, shape } = shown.layout;
    if (!Number.isInteger(index) || index < 0 || index >= count)
      throw new UserError(`${shown.name} has no element ${index}. It has ${count}.`);
    const name = (/^[\w.:[\]]+$/.test(shown.name) ? shown.name : `(${shown.name})`) + subscripts(index, shape);
    return { value: { ...renamed(elementsOf(shown, index, 1)[0], name), expression: name }, frame: shown.region.frame };
  }

  save(stop: Stop, frame: StackFrame, choice: BufferChoice, path: string): void {
    const { region, type, layout } = this.show(stop, frame, choice);
    if (!type.npy) throw new UserError(`NumPy has no ${type.name}. Choose u16 to save the bits.`);
    writeOutput(path, formatNpy({ type, shape: layout.shape, bytes: region.bytes(0, layout.count * type.bytes) }));
  }

  private show(stop: Stop, frame: StackFrame, { expression: name, type: typeName, shape }: BufferChoice): Shown {
    const region = (this.region = findRegion(stop, frame, name, this.region));
    const type = typeName ? elementType(typeName) : region.item.type;
    return { stop, name, region, type, layout: layoutOf(shapeOf(stop, region, type, shape), type) };
  }

  private picture({ stop, region, type, layout }: Shown): Picture {
    const key = JSON.stringify([region.address, region.where, type.name, layout.shape]);
    if (this.drawn?.key !== key || this.drawn.launch !== region.launch) {
      this.drawn = { key, launch: region.launch, picture: new Picture(type, layout) };
      this.edited();
    }
    if (this.readAt !== stop) {
      this.drawn.picture.read(region);
      this.readAt = stop;
      this.version = ++lastVersion;
    }
    this.seenSinceMove = true;
    return this.drawn.picture;
  }
}
