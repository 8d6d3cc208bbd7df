import { formatAddress, type Instruction } from '../../engine/index';
import type { Context } from '../context';
import { printable } from './layout';

export function instructionLine({ address, text, label }: Instruction, context: Context): string[] {
  const marker = address === context.view.frame.address ? '=>' : '  ';
  return [
    ...(label ? [`${label}:`] : []),
    `${marker} ${context.style.blue(formatAddress(address))}:\t${printable(text)}`,
  ];
}
