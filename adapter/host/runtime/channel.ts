import type { Socket } from 'node:net';

/** The host process has ended. */
export class Disconnected extends Error {}

/** A socket that is read by exact lengths, by one reader at a time. */
export class Channel {
  private readonly chunks: Buffer[] = [];
  /** How much of the first chunk has been read. */
  private offset = 0;
  private closed = false;
  private wake: (() => void) | undefined;

  constructor(private readonly socket: Socket) {
    socket.on('data', (chunk: Buffer) => {
      this.chunks.push(chunk);
      this.wake?.();
    });
    // A reset means what a close means, and a close follows it.
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      this.closed = true;
      this.wake?.();
    });
  }

  async read(length: number): Promise<Buffer> {
    if (length > 0 && this.chunks.length === 0) await this.arrival();
    const first = this.chunks[0];
    if (first && first.length - this.offset >= length) return this.take(length);
    const bytes = Buffer.allocUnsafe(length);
    await this.readInto(bytes);
    return bytes;
  }

  async readInto(target: Uint8Array): Promise<void> {
    for (let done = 0; done < target.length;) {
      if (this.chunks.length === 0) await this.arrival();
      const part = this.take(Math.min(target.length - done, this.chunks[0].length - this.offset));
      target.set(part, done);
      done += part.length;
    }
  }

  write(bytes: Uint8Array): void {
    this.socket.write(bytes);
  }

  /** Resolves once the bytes may be changed again. */
  writeBorrowed(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => this.socket.write(bytes, () => resolve()));
  }

  private take(length: number): Buffer {
    const first = this.chunks[0];
    const part = first.subarray(this.offset, (this.offset += length));
    if (this.offset === first.length) {
      this.chunks.shift();
      this.offset = 0;
    }
    return part;
  }

  private arrival(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.wake = (): void => (this.chunks.length > 0 ? resolve() : reject(new Disconnected()));
      if (this.closed) this.wake();
    });
  }
}
