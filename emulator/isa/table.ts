import type { Instruction } from '../ptx/syntax';
import { asyncCopy } from './async-copy';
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
import { matrix } from './matrix/index';
import { mbarrier } from './mbarrier';
import { movement } from './movement';
import { stack } from './stack';
import { fetches } from './texture/fetches';
import { queries } from './texture/queries';
import { surfaces } from './texture/surfaces';
import { transcendental } from './transcendental';
import { video } from './video';

/** Where a thread goes after an instruction. One that pauses goes on to the next, after other code has run. */
export type Flow = 'next' | 'branch' | 'end' | 'pause';

const FLOATING_FAMILY = { ...float, ...transcendental };

/** By the titles that the documentation gives them. */
const FAMILIES: readonly (readonly [title: string, flow: Flow, family: Family])[] = [
  ['Floating point', 'next', FLOATING_FAMILY],
  ['Integer arithmetic', 'next', integer],
  ['Logic and bits', 'next', bits],
  ['Comparison and selection', 'next', comparison],
  ['Video', 'next', video],
  ['Movement and conversion', 'next', { ...movement, ...conversion }],
  ['Atomics and fences', 'next', atomics],
  ['Asynchronous copies and barriers', 'next', { ...asyncCopy, ...mbarrier }],
  ['Barriers and warp collectives', 'pause', collective],
  ['Matrices', 'pause', matrix],
  ['Textures and surfaces', 'next', { ...fetches, ...surfaces, ...queries }],
  ['Control flow', 'branch', branches],
  ['Control flow', 'pause', calls],
  ['Control flow', 'end', endings],
  ['Stack', 'next', stack],
  ['Miscellaneous', 'next', miscellaneous],
];

/** Where two families have a mnemonic, the later one has it here. */
const GENERAL = new Map(FAMILIES.flatMap(([, , family]) => Object.entries(family)));
/** These take precedence when the opcode has a floating-point type. */
const FLOATING = new Map(Object.entries(FLOATING_FAMILY));
const FLOWS = new Map(FAMILIES.flatMap(([, flow, family]) => Object.keys(family).map((name) => [name, flow])));

/** Mnemonics and modifiers that came with compute capability 9.0 or later. */
const TOO_NEW = new RegExp(
  '^(?:wgmma|tcgen05|stmatrix|elect|griddepcontrol|setmaxnreg|mapa|getctarank|multimem|tensormap|clusterlaunchcontrol' +
    '|(?:st|red|fence\\.proxy)\\.async)\\b|\\b(?:bulk|cluster|try_wait|expect_tx|complete_tx|tensormap)\\b',
);

/** The sorted mnemonics of each family. */
export function supportedInstructions(): Map<string, string[]> {
  const names = new Map<string, string[]>();
  for (const [title, , family] of FAMILIES)
    names.set(title, [...(names.get(title) ?? []), ...Object.keys(family)].sort());
  return names;
}

/** One for floating-point types, and one for the rest, where they differ. */
export function definitionsOf(mnemonic: string): Definition[] {
  return [...new Set([FLOATING.get(mnemonic), GENERAL.get(mnemonic)])].filter((definition) => definition !== undefined);
}

export function mnemonicOf({ opcode }: Instruction): string {
  const dot = opcode.indexOf('.');
  return dot < 0 ? opcode : opcode.slice(0, dot);
}

export function flowOf(instruction: Instruction): Flow {
  return FLOWS.get(mnemonicOf(instruction)) ?? 'next';
}

/** Throws `Refusal` if the instruction cannot run. */
export function emitInstruction(instruction: Instruction, emitter: Emitter): void {
  const { opcode } = instruction;
  if (TOO_NEW.test(opcode))
    throw new Refusal(
      `'${opcode}' needs compute capability 9.0 or later, and warpstep emulates 8.9: compile for sm_89`,
    );
  const mnemonic = mnemonicOf(instruction);
  const definition = (/\.b?f\d/.test(opcode) && FLOATING.get(mnemonic)) || GENERAL.get(mnemonic);
  if (!definition) throw new Refusal(`warpstep does not support the instruction '${opcode}'`);
  const decoder = new Decoder(instruction, emitter);
  definition(decoder);
  decoder.finish();
}
