// What passes between the extension and its pages.
import type { BlockMap, LaneState } from '../../adapter/engine/views/protocol';

export type ToPage =
  /** Sent at each change. The page then asks for what it has in view. */
  | { readonly kind: 'state'; readonly activity: 'none' | 'running' | 'stopped'; readonly map?: BlockMap }
  | { readonly kind: 'answer'; readonly body?: unknown; readonly error?: string };

export type FromPage =
  | { readonly kind: 'ready' }
  /** A page has one question open at a time. */
  | { readonly kind: 'ask'; readonly args: object }
  | { readonly kind: 'act'; readonly action: string; readonly args: object };

/** So that no state is told by colour alone. */
export const STATE_MARKS: Readonly<Record<LaneState, string>> = {
  running: '▸',
  diverged: '◇',
  waiting: '‖',
  exited: '×',
};
