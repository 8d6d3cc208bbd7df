import type { Texture, TextureMode, TextureOperation } from '../../isa/texture/model';
import { TextureCache } from '../../jit/routines/texture-cache';
import type { Machine } from '../machine';

/** The texture and surface objects of a device. A handle is never reused, so a stale one fails cleanly. */
export class Textures {
  private readonly objects = new Map<number, Texture>();
  private readonly modes = new Map<string, TextureMode>();
  private last = 0;
  private used: TextureCache | undefined;

  constructor(private readonly machine: Machine) {}

  /** @internal Made at the first need, since most programs have none. */
  get cache(): TextureCache {
    return (this.used ??= new TextureCache(this.machine.heap));
  }

  /** The texels must lie inside one allocation. */
  create(texture: Texture): number {
    const key = JSON.stringify(texture.mode, (_, value: unknown) =>
      typeof value === 'number' ? String(value) : value,
    );
    if (!this.modes.has(key)) this.modes.set(key, texture.mode);
    this.objects.set(++this.last, { ...texture, mode: this.modes.get(key)! });
    return this.last;
  }

  destroy(handle: number): void {
    const texture = this.objects.get(handle);
    const redo = (): void => {
      this.objects.delete(handle);
      this.used?.forget(handle);
    };
    redo();
    if (texture) this.machine.recorder?.journal.record({ undo: () => this.objects.set(handle, texture), redo });
  }

  /** @internal The object, or what is wrong with the handle. */
  find(low: number, high: number, wanted: TextureOperation['on']): Texture | string {
    const object = high === 0 ? this.objects.get(low) : undefined;
    const kind = object?.mode.sampler ? 'texture' : 'surface';
    if (object && kind === wanted) return object;
    const handle = BigInt.asUintN(64, (BigInt(high) << 32n) | BigInt(low >>> 0));
    const cause = object
      ? `is a ${kind} object`
      : handle && handle <= this.last
        ? 'has been destroyed'
        : 'was never created';
    return `invalid ${wanted} object 0x${handle.toString(16)}: it ${cause}`;
  }
}
