import * as z from 'zod/mini';
import { UserError } from '../errors';

type Shape = Record<string, z.ZodMiniType>;

/** Each error finishes a sentence that ends in "must be …". */
const text = z.string('a string');
const flag = z.boolean('true or false');
const integer = z.int('a whole number');
const count = integer.check(z.minimum(0, 'a whole number from 0 up'));
const list = (item: z.ZodMiniType): z.ZodMiniType => z.array(item, 'a list');
const triple = z.tuple([integer, integer, integer], 'a list of three whole numbers');

/** Some clients send null for what they leave out. */
function object(required: Shape, optional: Shape = {}): z.ZodMiniType {
  const orAbsent = (type: z.ZodMiniType): z.ZodMiniType =>
    z.pipe(
      z.nullish(type),
      z.transform((value) => value ?? undefined),
    );
  const rest = Object.entries(optional).map(([name, type]) => [name, z.optional(orAbsent(type))]);
  return z.looseObject({ ...required, ...Object.fromEntries(rest) }, 'an object');
}

const source = object({}, { path: text });
const trigger = { condition: text, hitCondition: text };
const inFrame = { frameId: integer };
const formatted = { ...inFrame, format: object({}, { hex: flag }) };
const step = object({ threadId: integer }, { granularity: text });
const focus = object({}, { threadId: integer, lane: integer, block: triple, thread: triple });
const subject = { ...inFrame, variablesReference: integer, bytes: integer, asAddress: flag, mode: text };
const span = object({ first: count, count });
const buffer = (required: Shape): z.ZodMiniType =>
  object({ id: integer, expression: text, ...required }, { ...inFrame, type: text, shape: text });
const breakpoints = (required: Shape, optional?: Shape): Shape => ({
  breakpoints: list(object(required, { ...trigger, ...optional })),
});

/** What the handlers read of each request. The launch attributes have their own declaration. */
const REQUESTS: Partial<Shape> = {
  setBreakpoints: object({}, { source, lines: list(integer), ...breakpoints({ line: integer }, { logMessage: text }) }),
  setFunctionBreakpoints: object({}, breakpoints({ name: text })),
  setInstructionBreakpoints: object({}, breakpoints({ instructionReference: text }, { offset: integer })),
  setDataBreakpoints: object({}, breakpoints({ dataId: text }, { accessType: text })),
  setExceptionBreakpoints: object({}, { filters: list(text), filterOptions: list(object({ filterId: text })) }),
  dataBreakpointInfo: object({ name: text }, subject),
  next: step,
  stepIn: step,
  stepOut: step,
  stepBack: step,
  gotoTargets: object({ source, line: integer }),
  goto: object({ threadId: integer, targetId: integer }),
  stackTrace: object({ threadId: integer }, { startFrame: count, levels: count }),
  scopes: object({}, inFrame),
  variables: object({ variablesReference: integer }, { ...formatted, filter: text, start: integer, count: integer }),
  setVariable: object({ variablesReference: integer, name: text, value: text }, formatted),
  setExpression: object({ expression: text, value: text }, formatted),
  evaluate: object({ expression: text }, { ...formatted, context: text }),
  completions: object({ text, column: count }, { ...inFrame, line: count }),
  readMemory: object({ memoryReference: text, count: integer }, { offset: integer }),
  writeMemory: object({ memoryReference: text }, { offset: integer, data: text }),
  disassemble: object(
    { memoryReference: text, instructionCount: integer },
    { offset: integer, instructionOffset: integer },
  ),
  'warpstep/focus': focus,
  'warpstep/goToThread': focus,
  'warpstep/runTo': object({}, { next: text, source, line: integer }),
  'warpstep/lastWrite': object({ name: text }, subject),
  'warpstep/listWrites': object({ name: text }, { ...subject, limit: count }),
  'warpstep/visitWrite': object({ index: integer }),
  'warpstep/goToLaunch': object({ launch: integer }),
  'warpstep/blockMap': object({}, inFrame),
  'warpstep/inlineValues': object({}, inFrame),
  'warpstep/buffers': object({}, inFrame),
  'warpstep/lanes': object({ expressions: list(text), threads: span }, inFrame),
  'warpstep/buffer': buffer({ rows: span, columns: span }),
  'warpstep/watchElement': buffer({ index: integer }),
  'warpstep/whoWroteElement': buffer({ index: integer }),
  'warpstep/saveBuffer': buffer({ path: text }),
};

/** Refuses arguments of the wrong type before a handler can act on any part of them. */
export function checkArguments(command: string, given: unknown): unknown {
  const result = REQUESTS[command]?.safeParse(given);
  if (!result || result.success) return result?.data ?? given;
  const [{ path, message }] = result.error.issues;
  const name = path.length > 0 ? `"${path.join('.')}"` : 'the arguments';
  throw new UserError(`In the ${command} request, ${name} must be ${message}.`);
}
