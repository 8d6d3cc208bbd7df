import { blockMap, bufferNames, type Debugger, type Views } from '../engine/index';
import type { BufferChoice, BufferRequest, LanesRequest } from '../engine/views/protocol';
import type { Handlers } from './client';
import type { Inspector } from './inspector';

/** With no `frameId`, a request means the frame that has the focus. */
type InFrame<Request = unknown> = Request & { readonly frameId?: number };

/** The requests behind the editor's views. Their lines count from 1 for every client. */
export function viewHandlers(engine: Debugger, views: Views, inspector: Inspector): Handlers {
  return {
    'warpstep/blockMap': ({ frameId }: InFrame) => ({ map: blockMap(engine.stop, inspector.frame(frameId)) }),
    'warpstep/lanes': (args: InFrame<LanesRequest>) => views.lanesPage(inspector.frame(args.frameId), args),
    'warpstep/inlineValues': ({ frameId }: InFrame) => views.inlineValues(inspector.frame(frameId)),
    'warpstep/buffers': ({ frameId }: InFrame) => ({ buffers: bufferNames(engine.stop, inspector.frame(frameId)) }),
    'warpstep/buffer': (args: InFrame<BufferRequest>) => views.bufferPage(inspector.frame(args.frameId), args),
    'warpstep/watchElement'(args: InFrame<BufferChoice & { index: number }>): void {
      views.toggleWatch(inspector.frame(args.frameId), args, args.index);
      inspector.invalidate();
    },
    'warpstep/whoWroteElement': (args: InFrame<BufferChoice & { index: number }>) =>
      engine.history.lastWrite(views.elementTarget(inspector.frame(args.frameId), args, args.index)),
    'warpstep/saveBuffer': (args: InFrame<BufferChoice & { path: string }>) =>
      views.saveBuffer(inspector.frame(args.frameId), args, args.path),
    'warpstep/closeBuffer': ({ id }: { id: number }) => views.closeBuffer(id),
  };
}
