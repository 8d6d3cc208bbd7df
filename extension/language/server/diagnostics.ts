import { setImmediate } from 'node:timers/promises';
import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver/node';
import { PtxError, refusalOf, type Instruction, type Position, type PtxModule } from '../../../emulator/index';
import type { PtxDocument } from './document';

/** An editor shows no more than this for a file. */
const MOST_DIAGNOSTICS = 1000;
/** Requests wait for at most this long behind the check of instructions. */
const SLICE_MS = 10;

/** It marks the token at a position, or the opcode after a guard. */
function diagnostic(document: PtxDocument, at: Position, message: string, invalid: boolean): Diagnostic {
  const offset = document.lines.offsetAt({ line: at.line - 1, character: at.column - 1 });
  const token = /(@\s*!?\s*[\w$%.]+\s+)?((?:[\w$%.]|::)+|\S?)/y;
  token.lastIndex = offset;
  const [all, guard = ''] = token.exec(document.text)!;
  return {
    range: document.range(offset + guard.length, offset + all.length),
    message,
    severity: invalid ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    source: 'warpstep',
  };
}

/** All that decides whether an instruction of plain registers can run. Undefined for any other. */
function formOf({ opcode, operands }: Instruction): string | undefined {
  let form = opcode;
  for (const operand of operands) {
    const inner = operand.kind === 'address' && operand.rest.length === 0 ? operand.base : operand;
    if (inner.kind === 'register') form += ` ${operand.kind} ${inner.type}`;
    else if (operand.kind === 'integer') form += ` ${operand.value}`;
    else return undefined;
  }
  return form;
}

/** Gives undefined if the document changes meanwhile. */
export async function diagnose(document: PtxDocument, parsed: PtxModule | PtxError): Promise<Diagnostic[] | undefined> {
  if (parsed instanceof PtxError) return [diagnostic(document, parsed, parsed.message, true)];
  const { version } = document.lines;
  const found: Diagnostic[] = [];
  const accepted = new Set<string | undefined>();
  let sliceEnd = 0;
  // An alias shares its function's body.
  for (const body of new Set([...parsed.functions.values()].map(({ body }) => body))) {
    for (const instruction of body?.instructions ?? []) {
      const form = formOf(instruction);
      if (form && accepted.has(form)) continue;
      if (performance.now() > sliceEnd) {
        await setImmediate();
        if (document.lines.version !== version) return undefined;
        sliceEnd = performance.now() + SLICE_MS;
      }
      const refusal = refusalOf(instruction);
      if (!refusal) accepted.add(form);
      else if (found.push(diagnostic(document, instruction, refusal.message, refusal.invalid)) === MOST_DIAGNOSTICS)
        return found;
    }
  }
  return found;
}
