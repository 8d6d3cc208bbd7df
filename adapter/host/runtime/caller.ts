import { type Command, COMMAND_BYTES, COMMANDS } from '../shim/protocol';
import type { Channel } from './channel';
import { CudaError } from './status';

/** Up to this size, bytes are copied into the reply, to save a system call. */
const BATCH_BYTES = 65536;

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
  private batch: Uint8Array[] = [];
  private batchBytes = 0;
  private readonly kept = new Map<string, number>();

  constructor(readonly channel: Channel) {}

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

  /** Keeps a long run of commands from piling up in memory. */
  async flushIfFull(): Promise<void> {
    if (this.batchBytes >= BATCH_BYTES) await this.channel.writeBorrowed(this.takeBatch());
  }

  /** Sends what is queued, and reads one number of the answer. */
  async answer(): Promise<number> {
    if (this.batch.length > 0) this.flush();
    return readU64(await this.channel.read(8));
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

  /** The address of a copy of the bytes that lasts as long as the process. */
  async keep(bytes: Buffer): Promise<number> {
    const key = bytes.toString('latin1');
    if (!this.kept.has(key)) {
      this.command('KEEP', 0, bytes.length, 0, bytes);
      this.kept.set(key, await this.answer());
    }
    return this.kept.get(key)!;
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
