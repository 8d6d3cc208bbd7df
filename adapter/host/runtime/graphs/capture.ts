import type { Stream } from '../execution/streams';
import type { Work } from '../execution/work';
import { CudaError, type Status } from '../status';
import type { Graph, GraphNode } from './graph';

/** `cudaStreamCaptureMode` */
export const CAPTURE_MODE = { global: 0, threadLocal: 1, relaxed: 2 };

/** Turns what is sent to some streams into a graph. */
export class Capture {
  state: 'active' | 'spoiled' = 'active';
  closed = false;
  /** For each stream that has joined: the nodes that its next one depends on. */
  private readonly frontiers = new Map<Stream, Set<GraphNode>>();

  constructor(
    readonly id: number,
    readonly graph: Graph,
    readonly origin: Stream,
    readonly mode: number,
    readonly thread: number,
  ) {}

  frontier(stream: Stream): GraphNode[] {
    return [...(this.frontiers.get(stream) ?? [])];
  }

  add(stream: Stream, work: Work): void {
    this.checkActive();
    this.replace(stream, [this.graph.add(work, this.frontier(stream))]);
  }

  /** Makes a stream wait for more nodes. It joins the capture if it has not yet. */
  follow(stream: Stream, nodes: readonly GraphNode[]): void {
    if (stream.capture && stream.capture !== this) {
      throw stream.capture.spoil('cudaErrorStreamCaptureMerge', 'the event belongs to another capture');
    }
    stream.capture = this;
    this.replace(stream, [...this.frontier(stream), ...nodes]);
  }

  replace(stream: Stream, nodes: readonly GraphNode[]): void {
    this.frontiers.set(stream, new Set(nodes));
  }

  /** The error for a call that breaks the rules. Nothing more can be captured after it. */
  spoil(status: Status, cause: string): CudaError {
    this.state = 'spoiled';
    return new CudaError(status, cause);
  }

  close(): void {
    this.closed = true;
    for (const stream of this.frontiers.keys()) stream.capture = undefined;
  }

  checkComplete(): void {
    this.checkActive();
    const joined = new Set(this.frontier(this.origin));
    for (const node of joined) for (const earlier of node.dependencies) joined.add(earlier);
    if ([...this.frontiers.values()].every((nodes) => [...nodes].every((node) => joined.has(node)))) return;
    const cause = 'a stream that joined the capture has work that the first stream never waits for';
    throw new CudaError('cudaErrorStreamCaptureUnjoined', cause);
  }

  private checkActive(): void {
    if (this.state === 'active') return;
    throw new CudaError('cudaErrorStreamCaptureInvalidated', 'an earlier call broke the capture', { severity: 'none' });
  }
}
