import type { Position } from './syntax';

/** PTX that is wrong. The message leaves out the place, so that each client can show it in its own way. */
export class PtxError extends Error {
  readonly line: number;
  readonly column: number;

  constructor(
    message: string,
    readonly file: string,
    position: Position,
  ) {
    super(message);
    this.name = 'PtxError';
    this.line = position.line;
    this.column = position.column;
  }
}
