import type { Cell } from '../../../adapter/engine/views/protocol';

/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function button(
  text: string,
  onclick: () => void,
  properties: Partial<HTMLButtonElement> = {},
): HTMLButtonElement {
  return element('button', { onclick, ...properties }, text);
}

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

export const counted = (count: number): string => count.toLocaleString('en-US');

export function remarksOn({ changed, watched }: Cell): string[] {
  return [...(changed ? ['just changed'] : []), ...(watched ? ['breaks on write'] : [])];
}

export function cellElement(cell: Cell): HTMLTableCellElement {
  const { text, kind = '', changed, watched } = cell;
  const className = [kind, changed ? 'changed' : '', watched ? 'watched' : ''].join(' ').trim();
  const title = [text, ...remarksOn(cell)].join(', ');
  const shown = kind === 'absent' ? '–' : text.replaceAll('<uninitialized>', '?');
  return element('td', { className, title, ariaLabel: title }, shown);
}

const STEPS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** How many rows and columns a key moves a cursor. Undefined for a key that is not ours. */
export function stepOf(event: KeyboardEvent, pageRows: number): [number, number] | undefined {
  const { key, ctrlKey, metaKey, altKey } = event;
  const sign = key === 'Home' || key === 'PageUp' ? -1 : 1;
  if (key === 'Home' || key === 'End') return [ctrlKey || metaKey ? sign * Infinity : 0, sign * Infinity];
  if (ctrlKey || metaKey || altKey) return undefined;
  return key === 'PageUp' || key === 'PageDown' ? [sign * pageRows, 0] : STEPS[key];
}

/** A frame forgets its focused element when the editor takes the keyboard. This puts it back on return. */
export function rememberFocus(): void {
  let last: HTMLElement | undefined;
  addEventListener('focusin', ({ target }) => (last = target as HTMLElement));
  addEventListener('focus', () => document.activeElement === document.body && last?.focus({ preventScroll: true }));
}
