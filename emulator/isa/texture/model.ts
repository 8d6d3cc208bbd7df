import type { Emitter } from '../emitter';
import type { Word } from '../values/word';

export interface TexelFormat {
  readonly kind: 'unsigned' | 'signed' | 'float';
  /** Of each channel. */
  readonly bits: number;
  readonly channels: number;
  /** Integers stand for floats in [0, 1] or [-1, 1]. */
  readonly normalized: boolean;
}

export type AddressMode = 'wrap' | 'clamp' | 'mirror' | 'border';

export interface Sampler {
  readonly addressModes: readonly AddressMode[];
  readonly normalizedCoordinates: boolean;
  /** Linear filtering inside a level, and between two levels. */
  readonly filtersTexels: boolean;
  readonly filtersLevels: boolean;
  readonly sRGB: boolean;
  readonly seamless: boolean;
  /** The bits of four channels. */
  readonly border: readonly number[];
  readonly levelBias: number;
  readonly levelRange: readonly [number, number];
}

/** What code is compiled for. Objects that agree in it share their code. */
export interface TextureMode {
  /** A plane has one dimension or two. */
  readonly layout: 'linear' | 'plane' | 'volume' | 'layered' | 'cubemap';
  readonly format: TexelFormat;
  readonly levels: number;
  /** A surface has none. */
  readonly sampler?: Sampler;
}

export const PLACEMENT = ['address', 'width', 'height', 'depth', 'pitch'] as const;

/**
 * A texture or surface object. Only linear memory can have a size of 0, and layers and faces count as depth. Each mipmap level
 * follows the one before, with no gaps.
 */
export type Texture = Readonly<Record<(typeof PLACEMENT)[number], number>> & { readonly mode: TextureMode };

export const texelBytes = ({ bits, channels }: TexelFormat): number => (bits / 8) * channels;

/** What an operation can do, for lanes that all use one object. */
export interface TextureUnit extends Pick<Emitter, 'load' | 'store'> {
  readonly mode: TextureMode;
  /** These outlive accesses, and so does whatever is computed from them alone. */
  readonly operands: readonly Word[];
  readonly placement: Readonly<Record<(typeof PLACEMENT)[number] | 'addressHigh', Word>>;
  /** Gives a way to get at values after an access. */
  keep(words: readonly Word[]): () => Word[];
  /** A fault in the lanes where a predicate holds, explained from one lane's operands. They do run on. */
  reject(where: Word, explain: (operands: readonly number[], texture: Texture) => string): void;
}

/** The part of an instruction that depends on the object, and so is compiled when the object is known. */
export interface TextureOperation {
  readonly on: 'texture' | 'surface';
  /** Gives at most `TEXTURE_RESULTS` words. An instruction may start again, so a repeated store must do no harm. */
  emit(unit: TextureUnit): readonly Word[];
}

export const TEXTURE_RESULTS = 4;
