import type { Dim3, Warp } from '../../../emulator/index';
import { BOOL, DOUBLE, FLOAT, INT, pointerTo, UNSIGNED, vectorOf, VOID } from '../types';
import { constant, noValue, type Load, type Operand } from './operand';

const WARP_SIZE = 32;

function coordinates(typeName: string, uniform: boolean, loadOf: (axis: number) => Load): Operand {
  const type = vectorOf(typeName, UNSIGNED, 3);
  const fields = new Map([...'xyz'].map((name, axis) => [name, { type: UNSIGNED, uniform, load: loadOf(axis) }]));
  return { type, uniform, fields, load: noValue(type) };
}

function ofWarp(typeName: string, read: (warp: Warp) => Dim3): Operand {
  return coordinates(typeName, true, (axis) => (thread) => read(thread.warp!)[axis]);
}

const threadIdx = coordinates('uint3', false, (axis) => ({ warp, lane }): number => {
  const { block } = warp!.block.launch.shape;
  const linear = WARP_SIZE * warp!.index + lane;
  return axis === 0
    ? linear % block[0]
    : axis === 1
      ? ((linear / block[0]) | 0) % block[1]
      : (linear / block[0] / block[1]) | 0;
});
const blockIdx = ofWarp('uint3', (warp) => warp.block.index);
const blockDim = ofWarp('dim3', (warp) => warp.block.launch.shape.block);
const gridDim = ofWarp('dim3', (warp) => warp.block.launch.shape.grid);
const lane: Operand = { type: INT, uniform: false, load: (thread) => thread.lane };
const warp: Operand = { type: INT, uniform: true, load: (thread) => thread.warp!.index };

/** These need a device thread. */
export const THREAD_NAMES: ReadonlyMap<string, Operand> = new Map(
  Object.entries({
    ...{ threadIdx, blockIdx, blockDim, gridDim, $laneid: lane, $warpid: warp },
    ...{
      '%tid': threadIdx,
      '%ctaid': blockIdx,
      '%ntid': blockDim,
      '%nctaid': gridDim,
      '%laneid': lane,
      '%warpid': warp,
    },
  }),
);

export const CONSTANTS: ReadonlyMap<string, Operand> = new Map<string, Operand>(
  Object.entries({
    ...{ true: constant(BOOL, 1), false: constant(BOOL, 0), warpSize: constant(INT, WARP_SIZE) },
    ...{ nullptr: constant(pointerTo(VOID), 0), NULL: constant(pointerTo(VOID), 0), M_PI: constant(DOUBLE, Math.PI) },
    ...{ INFINITY: constant(FLOAT, Infinity), inf: constant(FLOAT, Infinity) },
    ...{ NAN: constant(FLOAT, NaN), nan: constant(FLOAT, NaN) },
  }),
);
