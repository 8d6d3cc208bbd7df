import type { Instruction } from '../ptx/syntax';
import { atomics } from './atomic';
import { bits } from './bits';
import { collective } from './collective';
import { comparison } from './comparison';
import { branches, calls, endings, miscellaneous } from './control';
import { conversion } from './conversion';
import { Decoder, type Definition, type Family } from './decoder';
import { Refusal, type Emitter } from './emitter';
import { float } from './float';
import { integer } from './integer';
import { movement } from './movement';
import { fetches } from './texture/fetches';
import { queries } from './texture/queries';
import { surfaces } from './texture/surfaces';
import { transcendental } from './transcendental';

/** Where a thread goes after an instruction. One that pauses goes on to the next, after other code has run. */
export type Flow = 'next' | 'branch' | 'end' | 'pause';

const FAMILIES: Readonly<Record<Flow, readonly Family[]>> = {
  next: [integer, bits, comparison, conversion, movement, atomics, fetches, surfaces, queries, miscellaneous],
  branch: [branches],
  end: [endings],
  pause: [calls, collective],
};

const entriesOf = (families: readonly Family[]): [string, Definition][] =>
  families.flatMap((family) => Object.entries(family));

const GENERAL = new Map(entriesOf(Object.values(FAMILIES).flat()));
/** These take precedence when the opcode ends in a floating-point type. */
const FLOATING = new Map(entriesOf([float, transcendental]));
const FLOWS = new Map(
  Object.entries(FAMILIES).flatMap(([flow, families]) => entriesOf(families).map(([name]) => [name, flow as Flow])),
);

export function mnemonicOf({ opcode }: Instruction): string {
  const dot = opcode.indexOf('.');
  return dot < 0 ? opcode : opcode.slice(0, dot);
}

export function flowOf(instruction: Instruction): Flow {
  return FLOWS.get(mnemonicOf(instruction)) ?? 'next';
}

/** Throws `Refusal` if the instruction cannot run. */
export function emitInstruction(instruction: Instruction, emitter: Emitter): void {
  const mnemonic = mnemonicOf(instruction);
  const [first, second] = /\.b?f\d/.test(instruction.opcode) ? [FLOATING, GENERAL] : [GENERAL, FLOATING];
  const definition = first.get(mnemonic) ?? second.get(mnemonic);
  if (!definition) throw new Refusal(`warpstep does not support the instruction '${instruction.opcode}'`);
  const decoder = new Decoder(instruction, emitter);
  definition(decoder);
  decoder.finish();
}
