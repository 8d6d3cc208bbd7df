import type { Texture, Textures } from '../../../../emulator/index';
import { hex, invalidValue } from '../status';

export type ObjectKind = 'texture' | 'surface';

/** The structs that an object was made from, as the program gave them. */
export interface Descriptions {
  readonly resource: Buffer;
  readonly sampling?: Buffer;
  readonly view?: Buffer;
}

/** The texture and surface objects of one host process. */
export class TextureObjects {
  private readonly described = new Map<number, Descriptions>();

  constructor(private readonly textures: Textures) {}

  add(texture: Texture, descriptions: Descriptions): number {
    const handle = this.textures.create(texture);
    this.described.set(handle, descriptions);
    return handle;
  }

  get(kind: ObjectKind, handle: number): Descriptions {
    const found = this.described.get(handle);
    if (found && (found.sampling ? 'texture' : 'surface') === kind) return found;
    throw invalidValue(`${hex(handle)} is not a ${kind} object, or has been destroyed`);
  }

  delete(kind: ObjectKind, handle: number): void {
    this.get(kind, handle);
    this.described.delete(handle);
    this.textures.destroy(handle);
  }

  clear(): void {
    for (const handle of this.described.keys()) this.textures.destroy(handle);
    this.described.clear();
  }
}
