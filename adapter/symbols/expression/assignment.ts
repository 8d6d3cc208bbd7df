import { isScalar, spell } from '../types';
import { Problem } from './error';
import { constant, convert, inMemory, scalarOf, type Load, type Operand } from './operand';
import { binary } from './operators';

function copy(target: Operand, source: Operand): Operand {
  const [to, from] = [target.address, source.address];
  const [a, b] = [target.type, source.type];
  const same = a.kind === 'struct' && b.kind === 'struct' ? a.members === b.members : spell(a) === spell(b);
  if (!to || !from || !same) throw new Problem(`Cannot assign ${spell(b)} to ${spell(a)}. Assign its parts`);
  return inMemory(a, (thread) => {
    const bytes = thread.read(from(thread), a.size);
    const address = to(thread);
    thread.write(address, bytes);
    return address;
  });
}

/** `operator` is what precedes the `=`. The result is what the target then holds or, for `x++`, what it held. */
export function assignment(operator: string, target: Operand, source: Operand, givesOld = false): Operand {
  const { type, pin } = target;
  if (!pin) throw new Problem(target.unknown?.message ?? 'Only memory and registers can be assigned to');
  if (!isScalar(type) && operator === '') return copy(target, source);
  if (!isScalar(type)) throw new Problem(`'${operator}=' does not apply to ${spell(type)}`);
  const right = scalarOf(source);
  const newValue = (old: Operand, value: Operand): Load =>
    convert(operator ? binary(operator, old, value) : value, type).load;
  // Finds errors of type before anything runs.
  newValue(target, right);
  const load: Load = (thread) => {
    const value = constant(right.type, right.load(thread));
    const place = pin(thread);
    const old = place.load(thread);
    place.store!(thread, newValue(place, value)(thread));
    return givesOld ? old : place.load(thread);
  };
  return { type, uniform: false, load };
}
