import { COMMAND_BYTES, COMMANDS, TRUST, type Command, type Trust } from '../../shim/protocol';
import { CudaError } from '../status';
import type { Channel } from './channel';

/** Up to this size, bytes are copied into the reply, to save a system call. */
const BATCH_BYTES = 65536;
const PAGE_BYTES = 4096;
/** The whole reply to most calls, by its change of trust. */
const SUCCESS = TRUST.map((_, change) => {
  const reply = Buffer.alloc(COMMAND_BYTES);
  writeU64(reply, COMMANDS.indexOf('RETURN'), 0);
  writeU64(reply, change, 16);
  return reply;
});

function writeU64(bytes: Buffer, value: number, offset: number): void {
  bytes.writeUInt32LE(value >>> 0, offset);
  bytes.writeUInt32LE(Math.floor(value / 2 ** 32) >>> 0, offset + 4);
}

export function readU64(bytes: Buffer, offset = 0): number {
  return Number(bytes.readBigUInt64LE(offset));
}

/** The host process that is waiting in a call, and its memory. */
export class Caller {
  /** The system's number for the thread that made the call. */
  thread = 0;
  /** The name of that call, as the program's source has it. */
  call = '';
  /** For the answer to that call, if it succeeds. Only a call that cannot make a launch fail may set it. */
  trust: Trust = 'REVOKE';
  private batch: Uint8Array[] = [];
  private batchBytes = 0;
  private readonly kept = new Map<string, number>();

  constructor(
    readonly channel: Channel,
    /** Serves the calls that a host function makes, until it has returned. */
    private readonly awaitReturn: () => Promise<void>,
  ) {}

  /** Queues a command. `payload` is read when the queue is sent, at the latest on the way out of the call. */
  command(command: Command, first = 0, length = 0, twin = 0, payload?: Uint8Array): void {
    const header = Buffer.allocUnsafe(COMMAND_BYTES);
    [COMMANDS.indexOf(command), first, length, twin].forEach((value, index) => writeU64(header, value, index * 8));
    this.batch.push(header);
    if (payload) this.batch.push(payload);
    this.batchBytes += COMMAND_BYTES + (payload?.length ?? 0);
  }

  flush(): void {
    this.channel.write(this.takeBatch());
  }

  finish(result: number): void {
    if (result === 0 && this.batch.length === 0) return this.channel.write(SUCCESS[TRUST.indexOf(this.trust)]);
    this.command('RETURN', result);
    this.flush();
  }

  /** Keeps a long run of commands from piling up in memory. */
  async flushIfFull(): Promise<void> {
    if (this.batchBytes >= BATCH_BYTES) await this.channel.writeBorrowed(this.takeBatch());
  }

  /** Sends what is queued, and reads some of the answer. */
  answerBytes(length: number): Promise<Buffer> {
    if (this.batch.length > 0) this.flush();
    return this.channel.read(length);
  }

  /** The same for one number. */
  async answer(): Promise<number> {
    return readU64(await this.answerBytes(8));
  }

  async read(address: number, length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(length);
    await this.readInto(address, bytes);
    return bytes;
  }

  readInto(address: number, target: Uint8Array): Promise<void> {
    this.command('READ', requirePointer(address), target.length);
    this.flush();
    return this.channel.readInto(target);
  }

  async write(address: number, bytes: Uint8Array): Promise<void> {
    const large = bytes.length > BATCH_BYTES;
    this.command('WRITE', requirePointer(address), bytes.length, 0, large ? undefined : Buffer.from(bytes));
    if (!large) return this.flushIfFull();
    this.flush();
    await this.channel.writeBorrowed(bytes);
  }

  /** Stores a result where the caller asked for it. */
  set(address: number, result: ArrayBufferView): void {
    const bytes = new Uint8Array(result.buffer, result.byteOffset, result.byteLength);
    this.command('WRITE', requirePointer(address), bytes.length, 0, bytes);
  }

  setInt(address: number, value: number): void {
    this.set(address, Int32Array.of(value));
  }

  /** For a `size_t`, a pointer or a handle. */
  setWord(address: number, value: number): void {
    this.set(address, BigUint64Array.of(BigInt(value)));
  }

  /** The address of a new copy of the bytes, which lasts as long as the process. */
  lodge(bytes: Buffer): Promise<number> {
    this.command('KEEP', 0, bytes.length, 0, bytes);
    return this.answer();
  }

  /** The same for bytes that the program only reads, so that equal ones can share a copy. */
  async keep(bytes: Buffer): Promise<number> {
    const key = bytes.toString('latin1');
    if (!this.kept.has(key)) this.kept.set(key, await this.lodge(bytes));
    return this.kept.get(key)!;
  }

  keepText(text: string): Promise<number> {
    return this.keep(Buffer.from(`${text}\0`));
  }

  /** Reads up to a zero byte, and never past the page that holds it. */
  async readText(address: number): Promise<string> {
    const pieces: Buffer[] = [];
    for (;;) {
      const piece = await this.read(address, PAGE_BYTES - (address % PAGE_BYTES));
      const end = piece.indexOf(0);
      if (end >= 0) return Buffer.concat([...pieces, piece.subarray(0, end)]).toString();
      pieces.push(piece);
      address += piece.length;
    }
  }

  /** Runs a function of the program in the calling thread, and gives its result. Its second argument is 0. */
  async callBack(callback: number, [first, third]: readonly [bigint, bigint]): Promise<number> {
    const { call } = this;
    this.command('CALL', callback, 0, 0, new Uint8Array(BigUint64Array.of(first, 0n, third).buffer));
    this.flush();
    await this.awaitReturn();
    this.call = call;
    this.trust = 'REVOKE';
    return this.answer();
  }

  private takeBatch(): Uint8Array {
    const bytes = this.batch.length === 1 ? this.batch[0] : Buffer.concat(this.batch, this.batchBytes);
    this.batch = [];
    this.batchBytes = 0;
    return bytes;
  }
}

export function requirePointer(address: number): number {
  if (address === 0) throw new CudaError('cudaErrorInvalidValue', 'a pointer argument is null');
  return address;
}
