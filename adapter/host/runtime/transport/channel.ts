import { writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';

/** About what the kernel buffers for a socket. */
const RECEIVE_BYTES = 256 * 1024;
const LENGTH_BYTES = 4;

/** The host process has ended. */
export class Disconnected extends Error {}

interface Reader {
  /** What is still to be filled. */
  rest: Uint8Array;
  resolve(): void;
  reject(error: Disconnected): void;
}

/** A socket that is read by exact lengths, by one reader at a time. */
export class Channel {
  private readonly socket: Socket;
  private readonly closing = new AbortController();
  /** Aborted once the process has ended, and what it did not wait for has been served. */
  readonly closed = this.closing.signal;
  /** Bytes that came before anyone asked for them. */
  private readonly early: Buffer[] = [];
  private reader: Reader | undefined;
  /** Waits for a message of which nothing has come yet. */
  private listener: { resolve(message: Buffer | Promise<Buffer>): void; reject(error: Disconnected): void } | undefined;
  private readonly descriptor: number;
  private outlives = false;

  /** Takes over a socket that was accepted with `pauseOnConnect`. */
  constructor(accepted: Socket) {
    // A stream allocates for every read, which makes a large copy twice as slow. `onread` does not, but a server
    // cannot ask for it, so the handle moves to a socket that can. Node 20 and 22 both allow that, though neither says so.
    const buffer = Buffer.allocUnsafe(RECEIVE_BYTES);
    const onread = { buffer, callback: (length: number): boolean => this.receive(buffer.subarray(0, length)) };
    const handle = Reflect.get(accepted, '_handle') as { fd: number };
    this.descriptor = handle.fd;
    this.socket = new Socket({ handle, onread } as SocketConstructorOpts);
    // A reset means what a close means, and a close follows it.
    this.socket.on('error', () => this.socket.destroy());
    this.socket.on('close', () => {
      if (this.reader || this.listener || (!this.outlives && this.early.length === 0)) this.disconnect();
    });
  }

  /** Says whether the request that is being served is to be finished even if the process ends. */
  outliveProcess(wanted: boolean): void {
    this.outlives = wanted;
    if (!wanted && this.socket.destroyed) this.disconnect();
  }

  /** Reads bytes that come after their length. They nearly always arrive in one piece, which then costs little. */
  readMessage(): Buffer | Promise<Buffer> {
    const [first] = this.early;
    const end = first?.length >= LENGTH_BYTES ? LENGTH_BYTES + first.readUInt32LE() : Infinity;
    if (end <= first?.length) {
      if (end < first.length) this.early[0] = first.subarray(end);
      else this.early.shift();
      return first.subarray(LENGTH_BYTES, end);
    }
    if (this.early.length > 0 || this.socket.destroyed) return this.readInPieces();
    return new Promise((resolve, reject) => (this.listener = { resolve, reject }));
  }

  async read(length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(length);
    await this.readInto(bytes);
    return bytes;
  }

  readInto(target: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      if (target.length === 0) return resolve();
      this.reader = { rest: target, resolve, reject };
      while (this.reader && this.early.length > 0) {
        this.early[0] = this.deliver(this.early[0]);
        if (this.early[0].length === 0) this.early.shift();
      }
      if (this.socket.destroyed && this.reader) this.disconnect();
    });
  }

  write(bytes: Uint8Array): void {
    const sent = this.writeAtOnce(bytes);
    if (sent < bytes.length) this.socket.write(bytes.subarray(sent));
  }

  /** Resolves once the bytes may be changed again. */
  writeBorrowed(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => this.socket.write(bytes, () => resolve()));
  }

  close(): void {
    this.early.length = 0;
    this.outlives = false;
    if (this.socket.closed) this.disconnect();
    this.socket.destroy();
  }

  private disconnect(): void {
    this.closing.abort();
    (this.reader ?? this.listener)?.reject(new Disconnected());
  }

  /** Goes past the stream, which costs more than the system call. The stream deals with a full or broken socket. */
  private writeAtOnce(bytes: Uint8Array): number {
    try {
      return this.socket.writable && this.socket.writableLength === 0 ? writeSync(this.descriptor, bytes) : 0;
    } catch {
      return 0;
    }
  }

  private async readInPieces(): Promise<Buffer> {
    return this.read((await this.read(LENGTH_BYTES)).readUInt32LE());
  }

  private receive(bytes: Buffer): true {
    const { listener } = this;
    this.listener = undefined;
    const unused = this.deliver(bytes);
    if (unused.length > 0) this.early.push(Buffer.from(unused));
    listener?.resolve(this.readMessage());
    return true;
  }

  /** Gives back what the reader did not need. */
  private deliver(bytes: Buffer): Buffer {
    const { reader } = this;
    if (!reader) return bytes;
    const length = Math.min(bytes.length, reader.rest.length);
    reader.rest.set(length === bytes.length ? bytes : bytes.subarray(0, length));
    if (length < reader.rest.length) reader.rest = reader.rest.subarray(length);
    else {
      this.reader = undefined;
      reader.resolve();
    }
    return bytes.subarray(length);
  }
}
