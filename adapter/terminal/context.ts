import { createColors } from 'picocolors';
import type { Debugger, LaunchAttributes, Stop, Value } from '../engine/index';
import { UserError } from '../errors';
import { ValueHistory } from './history';
import type { CommandTable } from './input/lookup';
import { printable } from './output/layout';
import { SourceFiles } from './source-files';
import { View } from './view';

/** Where the commands are typed: a terminal, or an editor's console. */
export interface Frontend {
  readonly colour: boolean;
  /** An editor shows where the program stopped, so the commands need not. */
  readonly showsStops: boolean;
  attributes(): LaunchAttributes;
  /** Whole lines. */
  write(text: string): void;
  /** A command has set the program going. */
  resumed(): void;
  /** Builds the program if it has changed, and starts it afresh. False says that the user cancelled it. */
  restart(changes: RunChanges): Promise<boolean>;
  kill(): Promise<void>;
  quit(status: number | undefined): void;
}

type RunChanges = Partial<Pick<LaunchAttributes, 'args' | 'stdin' | 'stopOnEntry'>>;

export interface Display {
  readonly id: number;
  readonly expression: string;
  readonly radix: string | undefined;
}

/** What the commands share. */
export class Context {
  readonly style: ReturnType<typeof createColors>;
  readonly files: SourceFiles;
  readonly history = new ValueHistory();
  readonly displays: Display[] = [];
  readonly settings = { elements: 200, pending: false, run: {} as RunChanges };
  /** Where `list` and `x` go on when they are given no place. */
  readonly next: { line?: { path: string; first: number; line: number }; address?: number; letters: string } = {
    letters: '',
  };
  /** Breakpoints that could not be placed, and why. Another module may yet hold them, so they wait for a stop. */
  readonly unplaced = new Map<number, string>();
  lastDisplayId = 0;
  private captured: string[] | undefined;
  private selected: View | undefined;
  private waiting: ((outcome: Stop | number) => void) | undefined;

  constructor(
    readonly engine: Debugger,
    readonly frontend: Frontend,
    readonly table: CommandTable,
  ) {
    this.style = createColors(frontend.colour);
    this.files = new SourceFiles(engine, () => frontend.attributes());
  }

  /** Throws unless the program is stopped. */
  get view(): View {
    const { state } = this.engine;
    if (state === 'not started') throw new UserError('The program has not started. Set a breakpoint, and type "run".');
    if (state === 'ended') throw new UserError('The program has ended. "run" starts it again.');
    const { stop } = this.engine;
    if (this.selected?.stop !== stop) this.selected = View.of(stop);
    return this.selected;
  }

  set view(view: View) {
    this.selected = view;
  }

  print(...lines: string[]): void {
    this.printAll(lines);
  }

  printAll(lines: readonly string[]): void {
    if (this.captured) lines.forEach((line) => this.captured?.push(line));
    else if (lines.length > 0) this.frontend.write(`${lines.join('\n')}\n`);
  }

  /** Holds back what some work prints, and the refusal that ends it. */
  capture(work: () => void): { lines: string[]; error?: UserError } {
    const outer = this.captured;
    const lines: string[] = (this.captured = []);
    try {
      work();
      return { lines };
    } catch (error) {
      if (error instanceof UserError) return { lines, error };
      throw error;
    } finally {
      this.captured = outer;
    }
  }

  path(path: string): string {
    return printable(this.files.shorten(path));
  }

  evaluate(text: string, options?: { assign: boolean }): Value {
    const { view } = this;
    return this.engine.evaluate(this.history.expand(text, view), view.frame, options);
  }

  /** Gives the next stop, or the status with which the program ends. */
  outcome(): Promise<Stop | number> {
    return new Promise((resolve) => (this.waiting = resolve));
  }

  settle(outcome: Stop | number): void {
    this.next.line = undefined;
    this.waiting?.(outcome);
    this.waiting = undefined;
  }
}
