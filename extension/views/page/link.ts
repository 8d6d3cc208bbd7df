import type { FromPage, ToPage } from '../messages';

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

export type State = Extract<ToPage, { kind: 'state' }>;

interface Page<Answer> {
  changed(state: State): void;
  /** What is in view now, or nothing if there is nothing to ask. */
  question(): object | undefined;
  answered(answer: Answer): void;
  failed(message: string): void;
}

/** A page's line to the extension. However fast the user scrolls, one question is open, and the next is the latest. */
export class Link<Answer> {
  private readonly editor = acquireVsCodeApi();
  private stopped = false;
  private asking = false;
  private again = false;

  constructor(private readonly page: Page<Answer>) {
    addEventListener('message', ({ data }: MessageEvent<ToPage>) => this.receive(data));
    this.editor.postMessage({ kind: 'ready' });
  }

  refresh(): void {
    this.again = this.asking;
    const args = this.stopped && !this.asking ? this.page.question() : undefined;
    if (!args) return;
    this.asking = true;
    this.editor.postMessage({ kind: 'ask', args });
  }

  act(action: string, args: object = {}): void {
    this.editor.postMessage({ kind: 'act', action, args });
  }

  private receive(message: ToPage): void {
    if (message.kind === 'state') {
      this.stopped = message.activity === 'stopped';
      document.body.dataset.activity = message.activity;
      this.page.changed(message);
      return this.refresh();
    }
    const { again } = this;
    this.asking = false;
    if (message.error === undefined) this.page.answered(message.body as Answer);
    else if (this.stopped && !again) this.page.failed(message.error);
    if (again) this.refresh();
  }
}
