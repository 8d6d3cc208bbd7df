import { Capture, CAPTURE_MODE } from '../graphs/capture';
import type { Graph, GraphNode } from '../graphs/graph';
import { Handles } from '../handles';
import { CudaError } from '../status';
import type { Caller } from '../transport/caller';

/** `cudaStreamLegacy` and `cudaStreamPerThread`. The handle 0 stands for one of them, by a flag of the compiler. */
const LEGACY = 1;
const PER_THREAD = 2;
const NON_BLOCKING = 1;

export interface Stream {
  readonly id: number;
  readonly flags: number;
  readonly priority: number;
  /** The hints that `cudaStreamSetAttribute` has been given. */
  attributes: Map<number, Buffer>;
  capture?: Capture;
}

export interface CudaEvent {
  readonly timed: boolean;
  recordedAt?: number;
  /** If it was last recorded in a capturing stream: what that stream's next node would have followed. */
  captured?: { readonly capture: Capture; readonly nodes: readonly GraphNode[] };
}

/** The streams of one process, and the rules that hold while some of them are being captured. */
export class Streams {
  /** By host thread: what `cudaThreadExchangeStreamCaptureMode` has set. */
  readonly threadModes = new Map<number, number>();
  /** The two default streams differ only in capture, so this is not known until a capture is asked about. */
  perThreadDefault = false;
  private readonly created = new Handles<Stream>('stream', 0x2000_0000);
  private readonly perThread = new Map<number, Stream>();
  private readonly captures = new Set<Capture>();
  private lastId = 0;
  private readonly legacy = this.make(0, 0);

  constructor(private readonly caller: Caller) {}

  create(flags: number, priority: number): number {
    return this.created.add(this.make(flags, priority));
  }

  get(handle: number): Stream {
    if (handle > PER_THREAD) return this.created.get(handle);
    if (handle === LEGACY || (handle === 0 && !this.perThreadDefault)) return this.legacy;
    const { thread } = this.caller;
    if (!this.perThread.has(thread)) this.perThread.set(thread, this.make(0, 0));
    return this.perThread.get(thread)!;
  }

  destroy(handle: number): void {
    const stream = this.created.get(handle);
    if (stream.capture?.origin === stream) this.close(stream.capture);
    this.created.delete(handle);
  }

  /** A stream that work is about to enter. */
  use(handle: number): Stream {
    const stream = this.get(handle);
    if (stream !== this.legacy) return stream;
    for (const capture of this.captures) {
      if (capture.origin.flags & NON_BLOCKING) continue;
      throw capture.spoil(
        'cudaErrorStreamCaptureImplicit',
        'the default stream would wait for a stream that is being captured',
      );
    }
    return stream;
  }

  waitFor(handle: number): void {
    const { capture } = this.use(handle);
    if (capture) throw capture.spoil('cudaErrorStreamCaptureUnsupported', 'the stream is being captured');
  }

  waitForAll(): void {
    for (const capture of this.captures)
      throw capture.spoil('cudaErrorStreamCaptureUnsupported', 'a stream is being captured');
  }

  /** For a call such as `cudaMalloc`, whose effect a graph would not repeat. */
  forbidDuringCapture(): void {
    const { thread } = this.caller;
    const mode = this.threadModes.get(thread) ?? CAPTURE_MODE.global;
    if (mode === CAPTURE_MODE.relaxed) return;
    for (const capture of this.captures) {
      const global = mode === CAPTURE_MODE.global && capture.mode === CAPTURE_MODE.global;
      if (!global && (capture.thread !== thread || capture.mode === CAPTURE_MODE.relaxed)) continue;
      throw capture.spoil(
        'cudaErrorStreamCaptureUnsupported',
        'a stream is being captured, in a mode that is not relaxed',
      );
    }
  }

  beginCapture(handle: number, mode: number, graph: Graph, after: readonly GraphNode[]): void {
    const stream = this.get(handle);
    if (stream === this.legacy) {
      throw new CudaError(
        'cudaErrorStreamCaptureUnsupported',
        'the default stream cannot be captured. Create a stream',
      );
    }
    if (stream.capture) throw new CudaError('cudaErrorIllegalState', 'the stream is already being captured');
    const capture = new Capture(++this.lastId, graph, stream, mode, this.caller.thread);
    capture.follow(stream, after);
    this.captures.add(capture);
  }

  endCapture(handle: number): Graph {
    const stream = this.get(handle);
    const { capture } = stream;
    if (!capture) throw new CudaError('cudaErrorIllegalState', 'the stream is not being captured');
    if (capture.origin !== stream)
      throw capture.spoil('cudaErrorStreamCaptureUnmatched', 'the capture began in another stream');
    if (capture.mode !== CAPTURE_MODE.relaxed && capture.thread !== this.caller.thread) {
      throw new CudaError('cudaErrorStreamCaptureWrongThread', 'the capture began in another thread');
    }
    this.close(capture);
    capture.checkComplete();
    return capture.graph;
  }

  clear(): void {
    for (const capture of this.captures) this.close(capture);
    this.created.clear();
  }

  private close(capture: Capture): void {
    capture.close();
    this.captures.delete(capture);
  }

  private make(flags: number, priority: number): Stream {
    return { id: ++this.lastId, flags, priority, attributes: new Map() };
  }
}
