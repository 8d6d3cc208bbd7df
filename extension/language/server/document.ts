import type { Range } from 'vscode-languageserver/node';
import { TextDocument, type TextDocumentContentChangeEvent } from 'vscode-languageserver-textdocument';
import { parsePtx, PtxError, type PtxModule } from '../../../emulator/index';
import { Edits } from './edits';
import { ScopeBuilder, type Entry, type Scope } from './scopes';

interface Analysis {
  readonly names: Scope;
  /** Undefined if the text was broken. Its names then reach as far as the fault. */
  readonly files: PtxModule['files'] | undefined;
  readonly edits: Edits;
}

/** An open file. Its offsets are in the present text, though its names come from the last text that parsed. */
export class PtxDocument {
  readonly lines: TextDocument;
  private latest: Analysis | undefined;

  constructor(
    readonly uri: string,
    version: number,
    text: string,
  ) {
    this.lines = TextDocument.create(uri, 'ptx', version, text);
  }

  get text(): string {
    return this.lines.getText();
  }

  get names(): Scope {
    return this.analysis.names;
  }

  get files(): PtxModule['files'] {
    return this.analysis.files ?? new Map();
  }

  change(changes: readonly TextDocumentContentChangeEvent[], version: number): void {
    for (const change of changes) {
      const range = 'range' in change ? change.range : undefined;
      this.latest?.edits.add(range ? this.lines.offsetAt(range.start) : 0, this.lines.getText(range), change.text);
      TextDocument.update(this.lines, [change], version);
    }
  }

  parse(): PtxModule | PtxError {
    const builder = new ScopeBuilder(({ line, column }) =>
      this.lines.offsetAt({ line: line - 1, character: column - 1 }),
    );
    // The editor's lines and columns, in a text of the same length.
    const text = this.text.replace(/\r(?!\n)/g, '\n').replace(/^\uFEFF/, ' ');
    try {
      const module = parsePtx(text, this.uri, builder);
      this.latest = { names: builder.module, files: module.files, edits: new Edits() };
      return module;
    } catch (error) {
      if (!(error instanceof PtxError)) throw error;
      if (!this.latest?.files) this.latest = { names: builder.module, files: undefined, edits: new Edits() };
      return error;
    }
  }

  scopeAt(offset: number): Scope {
    return this.names.at(this.analysis.edits.back(offset));
  }

  resolve(name: string, offset: number): Entry | undefined {
    const parsed = this.analysis.edits.back(offset);
    return this.names.at(parsed).resolve(name, parsed);
  }

  /** Where an offset of a scope or an entry is now. */
  present(parsed: number): number {
    return Math.min(this.analysis.edits.forward(parsed), this.text.length);
  }

  range(start: number, end: number): Range {
    return { start: this.lines.positionAt(start), end: this.lines.positionAt(end) };
  }

  /** Undefined if the declaration has been edited away. */
  rangeOf({ declaration: { name }, offset }: Entry): Range | undefined {
    const start = this.present(offset);
    return this.text.startsWith(name, start) ? this.range(start, start + name.length) : undefined;
  }

  private get analysis(): Analysis {
    if (!this.latest) this.parse();
    return this.latest!;
  }
}
