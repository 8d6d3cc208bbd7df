import type { DeviceFunction, Module } from '../../../emulator/index';
import { UserError } from '../../errors';
import { demangle, plainName } from '../demangle';

const MOST_LISTED = 20;

function listOf(kernels: readonly DeviceFunction[]): string {
  const lines = kernels
    .slice(0, MOST_LISTED)
    .map(({ name }) => (demangle(name) === name ? name : `${name}  ${demangle(name)}`));
  if (kernels.length > MOST_LISTED) lines.push(`and ${kernels.length - MOST_LISTED} more`);
  return lines.map((line) => `\n  ${line}`).join('');
}

/** `ns::sum<4>` also answers to `ns::sum`, `sum<4>` and `sum`. */
function spellingsOf(symbol: string): string[] {
  const plain = plainName(symbol);
  const base = plain.replace(/<.*/, '');
  const scope = base.includes('::') ? base.lastIndexOf('::') + 2 : 0;
  return [demangle(symbol), plain, base, plain.slice(scope), base.slice(scope)].map((name) => name.replaceAll(' ', ''));
}

export function selectKernel(module: Module, wanted: string | undefined): DeviceFunction {
  const kernels = [...module.functions.values()].filter(({ ptx }) => ptx.isKernel);
  const file = module.ptx.name;
  if (kernels.length === 0) throw new UserError(`${file} has no kernel. A template needs an explicit instantiation.`);
  const exact = kernels.find(({ name }) => name === wanted);
  if (exact) return exact;
  const matches = kernels.filter(
    ({ name }) => wanted === undefined || spellingsOf(name).includes(wanted.replaceAll(' ', '')),
  );
  if (matches.length === 1) return matches[0];
  if (matches.length === 0) throw new UserError(`${file} has no kernel called ${wanted}. It has:${listOf(kernels)}`);
  throw new UserError(
    `${file} has ${matches.length} kernels${wanted ? ` called ${wanted}` : ''}. Choose one with --kernel:${listOf(matches)}`,
  );
}
