import { basename } from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';

/** Gives the body of the response. What it throws becomes an error response. */
type Handler = (args: never) => unknown;
export type Handlers = Record<string, Handler>;

/** The other end: what it can do, how it counts, and the way to send it events. */
export class Client {
  abilities: Partial<DebugProtocol.InitializeRequestArguments> = {};

  constructor(readonly send: (event: string, body?: object) => void) {}

  lineFromClient(line: number): number {
    return line + this.lineShift;
  }

  columnFromClient(column: number): number {
    return column + this.columnShift;
  }

  lineToClient(line: number): number {
    return line - this.lineShift;
  }

  columnToClient(column: number): number {
    return column - this.columnShift;
  }

  /** The fields with which frames, breakpoints and output all point into a file. */
  place(path: string, line: number): { source: DebugProtocol.Source; line: number } {
    return { source: { name: basename(path), path }, line: this.lineToClient(line) };
  }

  private get lineShift(): number {
    return this.abilities.linesStartAt1 === false ? 1 : 0;
  }

  private get columnShift(): number {
    return this.abilities.columnsStartAt1 === false ? 1 : 0;
  }
}
