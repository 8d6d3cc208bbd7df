import type { LaneFrame } from '../frame';
import type { OperandValue } from './value';

function innermost(value: OperandValue, address: number, size: number): OperandValue {
  const child = value.operand.type.kind === 'pointer' ? undefined : value.childAt(address, size);
  return child ? innermost(child, address, size) : value;
}

/** The element of a pointer variable at an address. The kernel's own parameters give the most familiar names. */
function throughPointer(locals: readonly OperandValue[], address: number, size: number): OperandValue | undefined {
  for (const local of locals) {
    const element = local.pointsTo === undefined ? undefined : local.childAt(address, size);
    if (element) return element;
  }
  return undefined;
}

/** The smallest named part of memory that holds a range, under its whole path, such as `tile[3][7]`. */
export function valueAt(stack: readonly LaneFrame[], place: number, size: number): OperandValue | undefined {
  const address = stack.reduce((known, { frame }) => frame.pointerTo(known), place);
  const statics = (['shared', 'global', 'const'] as const).flatMap((space) => stack.at(0)?.variables(space) ?? []);
  const locals = stack.toReversed().flatMap((frame) => frame.locals());
  const members = locals.flatMap((local) => (local.operand.type.kind === 'struct' ? local.children() : []));
  const root =
    [...statics, ...locals].find((value) => value.holds(address, size)) ??
    throughPointer([...locals, ...members], address, size);
  if (!root) return undefined;
  // A variable's expression may be its PTX name, which is no name to show.
  const found = innermost(statics.includes(root) || !root.expression ? root.renamed(root.name) : root, address, size);
  return found.renamed(found.expression!);
}
