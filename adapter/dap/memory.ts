import type { DebugProtocol } from '@vscode/debugprotocol';
import { formatAddress, threadOf, type Debugger, type Instruction, type Value, type Viewer } from '../engine/index';
import { UserError } from '../errors';
import type { Client, Handlers } from './client';

const MOST_INSTRUCTIONS = 100_000;

/** What a pointer points to, or else the value's own bytes. In shared or local memory it also says whose. */
export function referenceTo({ pointsTo, storage }: Value): string | undefined {
  const address = pointsTo ?? storage?.address;
  if (!address) return undefined;
  const frame = storage?.frame;
  const space = frame?.warp.objectAt(frame.lane, address)?.space;
  const viewer = frame && space && space !== 'global' && space !== 'const';
  return formatAddress(address) + (viewer ? `:${threadOf(frame.warp).id}:${frame.lane}` : '');
}

export function parseReference(reference: string, offset = 0): { address: number; viewer: Viewer | undefined } {
  const [, base, threadId, lane] = /^(0x[\da-f]+|\d+)(?::(\d+):([12]?\d|3[01]))?$/i.exec(reference) ?? [];
  const address = Number(base) + offset;
  if (!Number.isInteger(address)) throw new UserError(`"${reference}" is not an address.`);
  return { address, viewer: threadId ? { threadId: Number(threadId), lane: Number(lane) } : undefined };
}

/** `written` is called after memory has changed. */
export function memoryHandlers(engine: Debugger, client: Client, written: () => void): Handlers {
  function toRow(instruction: Instruction | undefined, address: number): DebugProtocol.DisassembledInstruction {
    // Editors leave out a row whose address is -1.
    if (!instruction)
      return { address: address < 0 ? '-1' : formatAddress(address), instruction: '', presentationHint: 'invalid' };
    const { text, label, functionName, source } = instruction;
    const place = source && client.place(source.path, source.line);
    return {
      address: formatAddress(address),
      instruction: label ? `${label}: ${text}` : text,
      symbol: functionName,
      location: place?.source,
      line: place?.line,
    };
  }

  return {
    readMemory({ memoryReference, offset, count }: DebugProtocol.ReadMemoryArguments): unknown {
      const { address, viewer } = parseReference(memoryReference, offset);
      const bytes = engine.readMemory(address, count, viewer);
      const data = Buffer.from(bytes).toString('base64');
      return { address: formatAddress(Math.max(0, address)), data, unreadableBytes: count - bytes.length };
    },

    writeMemory({ memoryReference, offset, data = '' }: DebugProtocol.WriteMemoryArguments): unknown {
      const { address, viewer } = parseReference(memoryReference, offset);
      if (!/^[a-z\d+/]*={0,2}$/i.test(data)) throw new UserError('The data to write is not base64.');
      const bytes = Buffer.from(data, 'base64');
      engine.writeMemory(address, bytes, viewer);
      written();
      return { bytesWritten: bytes.length };
    },

    disassemble(args: DebugProtocol.DisassembleArguments): unknown {
      const { memoryReference, offset = 0, instructionOffset = 0, instructionCount: count } = args;
      if (!Number.isInteger(count) || count < 0 || count > MOST_INSTRUCTIONS) {
        throw new UserError(`Cannot disassemble ${count} instructions. Ask for 0 to ${MOST_INSTRUCTIONS}.`);
      }
      const { address } = parseReference(memoryReference, offset + instructionOffset);
      return { instructions: engine.disassemble(address, count).map((row, i) => toRow(row, address + i)) };
    },
  };
}
