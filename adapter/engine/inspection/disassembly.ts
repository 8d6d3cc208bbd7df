import type { CodePlace, DeviceFunction, Module } from '../../../emulator/index';
import { UserError } from '../../errors';
import { displayName, matchesFunction, type SourceLine } from '../../symbols/index';
import { formatAddress } from '../lanes';
import type { Program } from './program';

// The machine runs a function's instructions in an order of its own, with jumps added. The user sees the order of the
// text instead: an instruction's address is its function's address plus its index there.

export interface Instruction {
  readonly address: number;
  /** As it is written, on one line. */
  readonly text: string;
  /** Only if a branch goes here. */
  readonly label: string | undefined;
  readonly functionName: string;
  readonly source: SourceLine | undefined;
}

const lengthOf = (code: DeviceFunction): number => code.ptx.body.instructions.length;

export function addressOf({ function: code, index }: CodePlace): number {
  return code.entry + Math.max(0, Math.min(index, lengthOf(code) - 1));
}

function functionsIn(modules: readonly Module[], start: number, end: number): DeviceFunction[] {
  const all = modules.flatMap((module) => [...module.functions.values()]);
  return all.filter((code) => code.entry < end && start < code.entry + lengthOf(code));
}

/** Undefined unless the module has an instruction there that can be reached. */
export function pcAt(module: Module, address: number): number | undefined {
  const [code] = functionsIn([module], address, address + 1);
  return code?.pcOf(address - code.entry);
}

const moduleLines = new WeakMap<Module, string[]>();

function textAt(module: Module, { line, column }: { line: number; column: number }): string {
  const lines = moduleLines.get(module) ?? module.ptx.text.split('\n');
  moduleLines.set(module, lines);
  const uncommented = (text: string): string => text.replace(/\/\*[^]*?(\*\/|$)|\/\/.*/g, ' ');
  let text = lines[line - 1].slice(column - 1);
  for (let next = line; !uncommented(text).includes(';') && next < lines.length; next++) text += `\n${lines[next]}`;
  return `${uncommented(text).split(';')[0].replace(/\s+/g, ' ').trim()};`;
}

function branchTargets(code: DeviceFunction): Map<number, string> {
  const operands = code.ptx.body.instructions.flatMap((instruction) => instruction.operands);
  const targets = operands.flatMap((operand) => (operand.kind === 'label' ? (operand.targets ?? operand) : []));
  return new Map(targets.flatMap((label) => (label.kind === 'label' ? [[label.index, label.name]] : [])));
}

function listingOf({ symbols, sources }: Program, code: DeviceFunction, start = 0, end?: number): Instruction[] {
  const labels = branchTargets(code);
  const functionName = displayName(code.name);
  return code.ptx.body.instructions.slice(start, end).map((instruction, i) => {
    const pc = code.pcOf(start + i);
    const lines = pc === undefined ? [] : symbols.framesAt(pc).map(({ source }) => source);
    const source = lines.find((line) => sources.isOwn(line)) ?? lines[0];
    return {
      address: code.entry + start + i,
      text: textAt(code.module, instruction),
      label: labels.get(start + i),
      functionName,
      source: source && sources.spell(source),
    };
  });
}

/** An entry for each address from this one on. Those between functions are undefined. */
export function disassemble(program: Program, address: number, count: number): (Instruction | undefined)[] {
  const rows = new Array<Instruction | undefined>(count).fill(undefined);
  for (const code of functionsIn(program.modules, address, address + count)) {
    const listing = listingOf(program, code, Math.max(0, address - code.entry), address + count - code.entry);
    for (const instruction of listing) rows[instruction.address - address] = instruction;
  }
  return rows;
}

/** The function that holds an address, or each one of a name. */
export function disassembleFunction(program: Program, which: number | string): Instruction[] {
  const found =
    typeof which === 'number'
      ? functionsIn(program.modules, which, which + 1)
      : functionsIn(program.modules, 0, Infinity).filter(({ name }) => matchesFunction(name, which));
  if (found.length > 0) return found.flatMap((code) => listingOf(program, code));
  const what = typeof which === 'number' ? `holds the address ${formatAddress(which)}` : `is named ${which}`;
  throw new UserError(`No kernel or device function ${what}.`);
}
