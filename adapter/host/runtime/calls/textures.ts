import { call, type Call } from '../call';
import { invalidValue } from '../status';
import { DRIVER, RUNTIME, type Dialect } from '../textures/descriptions';
import { CHANNEL_DESC_BYTES } from '../textures/formats';
import { TEXTURE_LIMITS } from '../textures/limits';
import type { Descriptions, ObjectKind } from '../textures/objects';
import { RESOURCE_BYTES, surfaceOf, textureOf, VIEW_BYTES } from '../textures/resources';
import { requirePointer } from '../transport/caller';

function creatingTexture(dialect: Dialect): Call {
  return call(
    { result: 'pointer', resource: 'pointer', sampling: 'pointer', view: 'pointer' },
    async ({ result, resource, sampling, view }, context, caller) => {
      const given = {
        resource: await caller.read(resource, RESOURCE_BYTES),
        sampling: await caller.read(sampling, dialect.samplingBytes),
        view: view ? await caller.read(view, VIEW_BYTES) : undefined,
      };
      caller.setWord(requirePointer(result), context.textures.add(textureOf(given, dialect, context), given));
    },
  );
}

const createSurface = call({ result: 'pointer', resource: 'pointer' }, async (values, context, caller) => {
  const resource = await caller.read(values.resource, RESOURCE_BYTES);
  caller.setWord(requirePointer(values.result), context.textures.add(surfaceOf(resource, context), { resource }));
});

const destroying = (kind: ObjectKind): Call =>
  call({ handle: 'pointer' }, ({ handle }, { textures }) => (handle ? textures.delete(kind, handle) : undefined));

const describing = (kind: ObjectKind, part: keyof Descriptions): Call =>
  call({ result: 'pointer', handle: 'pointer' }, ({ result, handle }, { textures }, caller) => {
    const bytes = textures.get(kind, handle)[part];
    if (!bytes) throw invalidValue('the texture object has no resource view');
    caller.set(result, bytes);
  });

const [LINEAR_WIDTH] = TEXTURE_LIMITS['1DLinear'];

export const TEXTURE_CALLS = {
  cudaCreateTextureObject: creatingTexture(RUNTIME),
  cuTexObjectCreate: creatingTexture(DRIVER),
  cudaDestroyTextureObject: destroying('texture'),
  cuTexObjectDestroy: destroying('texture'),
  cudaGetTextureObjectResourceDesc: describing('texture', 'resource'),
  cuTexObjectGetResourceDesc: describing('texture', 'resource'),
  cudaGetTextureObjectTextureDesc: describing('texture', 'sampling'),
  cuTexObjectGetTextureDesc: describing('texture', 'sampling'),
  cudaGetTextureObjectResourceViewDesc: describing('texture', 'view'),
  cuTexObjectGetResourceViewDesc: describing('texture', 'view'),

  cudaCreateSurfaceObject: createSurface,
  cuSurfObjectCreate: createSurface,
  cudaDestroySurfaceObject: destroying('surface'),
  cuSurfObjectDestroy: destroying('surface'),
  cudaGetSurfaceObjectResourceDesc: describing('surface', 'resource'),
  cuSurfObjectGetResourceDesc: describing('surface', 'resource'),

  cudaDeviceGetTexture1DLinearMaxWidth: call(
    { result: 'pointer', format: 'pointer' },
    async ({ result, format }, _, caller) => {
      RUNTIME.formats.read(await caller.read(format, CHANNEL_DESC_BYTES), 0);
      caller.setWord(result, LINEAR_WIDTH);
    },
  ),
  cuDeviceGetTexture1DLinearMaxWidth: call({ result: 'pointer' }, ({ result }, _, caller) =>
    caller.setWord(result, LINEAR_WIDTH),
  ),
};
