import type { GlobalMemory, Warp } from '../../../emulator/index';
import { cached } from '../lazy';
import { Compiler, type Names } from './compile';
import { explained, explaining } from './error';
import { remembered, type Operand } from './operand';
import { truthOf } from './sweep';
import type { Node } from './syntax';
import { Thread } from './thread';

/** Gives those of the lanes for which something holds. There is at least one lane. */
type Filter = (thread: Thread, lanes: number) => number;

/** `&&`, `||` and `!` work on whole masks, so that a part that is the same in every lane is evaluated once. */
function filterOf(node: Node, compiler: Compiler): Filter {
  if (node.kind === 'unary' && node.operator === '!') {
    const inner = filterOf(node.operand, compiler);
    return (thread, lanes) => lanes & ~inner(thread, lanes);
  }
  if (node.kind === 'binary' && (node.operator === '&&' || node.operator === '||')) {
    const [first, second] = [filterOf(node.left, compiler), filterOf(node.right, compiler)];
    const either = node.operator === '||';
    return (thread, lanes) => {
      const passed = first(thread, lanes);
      const open = either ? lanes & ~passed : passed;
      return (either ? passed : 0) | (open && second(thread, open));
    };
  }
  return truthOf(compiler.scalar(node));
}

export function compileCondition(
  text: string,
  names: Names,
  memory: GlobalMemory,
): (warp: Warp, lanes: number) => number {
  const operands = new Map<string, Operand>();
  const value = (name: string): Operand => cached(operands, name, () => remembered(names.value(name)));
  const compiler = new Compiler({
    names: { value, type: names.type.bind(names) },
    readOnly: 'A condition cannot assign. To compare, write ==',
  });
  const filter = explaining(text, () => filterOf(compiler.parse(text), compiler));
  return (warp, lanes) => {
    try {
      return filter(new Thread(memory, warp, 0), lanes | 0);
    } catch (error) {
      throw explained(error, text);
    }
  };
}
