/** A set of lanes is a 32-bit mask, held as a signed number. */
export const ALL_LANES = -1;

export function lowestLane(lanes: number): number {
  return 31 - Math.clz32(lanes & -lanes);
}

export function lanesOf(mask: number): number[] {
  const lanes = [];
  for (let rest = mask; rest; rest &= rest - 1) lanes.push(lowestLane(rest));
  return lanes;
}

export function countLanes(mask: number): number {
  let count = 0;
  for (let rest = mask; rest; rest &= rest - 1) count++;
  return count;
}
