import type { Dim3 } from '../../../../emulator/index';
import type { Context } from '../context';
import { invalidValue } from '../status';
import { bytesOf, EXTENT, struct, UINT, type ValueOf, WORD } from '../transport/struct';
import type { Copy } from './transfer';

/** `cudaPitchedPtr` */
export const PITCHED = struct({ address: WORD, pitch: WORD, width: WORD, height: WORD });
const SIDE = struct({ array: WORD, position: EXTENT, pointer: PITCHED });
/** `cudaMemcpy3DParms` */
export const COPY_3D = struct({ from: SIDE, to: SIDE, extent: EXTENT, kind: UINT });

/** One end of a copy: an array, or else linear memory. The position along a row is in bytes. */
export interface Side {
  readonly array: number;
  readonly position: Dim3;
  readonly pointer: Omit<ValueOf<typeof PITCHED>, 'width'>;
}

function locate(
  { array, position, pointer }: Side,
  extent: Dim3,
  { arrays }: Context,
): Record<'address' | 'pitch' | 'slice', number> {
  let { address, pitch, height } = pointer;
  if (array) {
    const found = arrays.get(array);
    [address, pitch, height] = [found.address, found.width * found.elementBytes, found.height || 1];
    if ([pitch, height, found.depth || 1].some((size, axis) => position[axis] + extent[axis] > size)) {
      throw invalidValue('the region does not fit in the array');
    }
  } else if (address === 0) throw invalidValue('a side of the copy has neither an array nor a pointer');
  else if (extent[2] > 1 && position[1] + extent[1] > height) {
    throw invalidValue(`the region ends at row ${position[1] + extent[1]}, but a plane has ${height} rows`);
  }
  const [x, y, z] = position;
  const oneRow = extent[1] === 1 && extent[2] === 1;
  return { address: address + (z * height + y) * pitch + x, pitch: oneRow ? extent[0] : pitch, slice: pitch * height };
}

/** The extent's width is in bytes. */
export function boxCopy(target: Side, source: Side, extent: Dim3, kind: number, context: Context): Copy {
  const [to, from] = [target, source].map((side) => locate(side, extent, context));
  const [width, height, depth] = extent;
  return {
    to: to.address,
    toPitch: to.pitch,
    toSlice: to.slice,
    from: from.address,
    fromPitch: from.pitch,
    fromSlice: from.slice,
    width,
    height,
    depth,
    kind,
  };
}

/** The runtime counts in elements wherever an array takes part. */
export function decodeCopy({ from, to, extent, kind }: ValueOf<typeof COPY_3D>, context: Context): Copy {
  if ([to, from].some(({ array, pointer }) => array && pointer.address))
    throw invalidValue('a side of the copy has both an array and a pointer');
  const sizes = [to, from].flatMap(({ array }) => (array ? [context.arrays.get(array).elementBytes] : []));
  const [element = 1, other = element] = sizes;
  if (other !== element) throw invalidValue('the two arrays have elements of different sizes');
  const inBytes = ([x, y, z]: Dim3): Dim3 => [x * element, y, z];
  const [target, source] = [to, from].map((side) =>
    side.array ? { ...side, position: inBytes(side.position) } : side,
  );
  return boxCopy(target, source, inBytes(extent), kind, context);
}

export function encodeCopy({
  to,
  toPitch,
  toSlice,
  from,
  fromPitch,
  fromSlice,
  width,
  height,
  depth = 1,
  kind,
}: Copy): Buffer {
  const side = (address: number, pitch: number, slice: number | undefined): ValueOf<typeof SIDE> => ({
    array: 0,
    position: [0, 0, 0],
    pointer: { address, pitch, width, height: slice && depth > 1 ? slice / pitch : height },
  });
  return bytesOf(COPY_3D, {
    from: side(from, fromPitch, fromSlice),
    to: side(to, toPitch, toSlice),
    extent: [width, height, depth],
    kind,
  });
}
