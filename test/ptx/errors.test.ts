import assert from 'node:assert/strict';
import { parsePtx, PtxError } from '../../emulator/index';
import { Mutator } from '../support/mutator';
import { HEADER, inKernel, SAMPLE } from './support/sample';

function parseWithSections(text: string): void {
  parsePtx(text, 'broken.ptx').section('.debug_str');
}

/** `»` marks where the error must point. */
function itRefuses(title: string, marked: string, message: RegExp): void {
  it(title, () => {
    const before = marked.slice(0, marked.indexOf('»')).split('\n');
    const place = { name: 'PtxError', file: 'broken.ptx', line: before.length, column: before.at(-1)!.length + 1 };
    const text = marked.replace('»', '');
    for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`])
      assert.throws(() => parseWithSections(saved), { ...place, message });
  });
}

describe('broken PTX', () => {
  itRefuses('an empty file', '»', /\.version/);
  itRefuses('CUDA source', '»__global__ void k() {}', /\.version/);
  itRefuses('a binary file', '»\x7fELF\x02\x01', /not PTX text/);
  itRefuses('32-bit addresses', '.version 8.5\n.target sm_89\n».address_size 32', /64-bit/);

  const IN_MODULE: [string, string, RegExp][] = [
    ['a preprocessor directive', '»#include "a.h"', /preprocessor/],
    ['an unclosed comment', '\n  »/* a\nb', /comment is never closed/],
    ['an unclosed string', '.file 1 »"a.cu\n', /string is never closed/],
    ['an unclosed body', '.entry k()\n»{\nret;\n', /never closed/],
    ['an unclosed section', '.section .debug_str »{\n.b8 1', /never closed/],
    ['a fault inside a section', '.section .debug_str {\n.b8 1,\n  »}', /expected/],
    ['an unknown type', '.global ».u24 v;', /u24/],
    ['a variable defined twice', '.global .u32 v;\n.global .u32 »v;', /v is defined twice/],
    ['a function defined twice', '.func f() { ret; }\n.func »f() { ret; }', /f is defined twice/],
    ['too many initial values', '.global .u8 v[2] = {1, 2, »3};', /too many/],
    ['an initialised shared variable', '.shared .u32 v »= 1;', /initialiser/],
    ['a huge array', '.global .u64 »v[1000000000][1000000000];', /too large/],
  ];
  for (const [title, text, message] of IN_MODULE) itRefuses(title, HEADER + text, message);

  const IN_BODY: [string, string, RegExp][] = [
    ['a missing semicolon', 'mov.b32 %r0, 1\n  »ret;', /expected .*';'.*found .*ret/],
    ['an undeclared register', '/* one\ntwo */ mov.b32 »%q, 1;', /%q.* not declared/],
    ['a register past its range', 'mov.b32 »%r4, 1;', /%r4.* not declared/],
    ['a register whose scope has ended', '{ .reg .b32 t; }\nmov.b32 »t, 1;', /not declared/],
    ['a missing label', '\nbra »NOWHERE;\nret;', /NOWHERE/],
    ['a label defined twice', 'L: ret;\n»L: ret;', /L is defined twice/],
    ['a guard that is no predicate', '@»%r0 ret;', /\.pred/],
    ['a malformed number', 'mov.b32 %r0, »12ab;', /12ab/],
    ['a number past 64 bits', 'mov.b32 %r0, »0x10000000000000000;', /64 bits/],
    ['a character pasted from a document', 'mov.b32 %r0, »−1;', /U\+2212/],
  ];
  for (const [title, text, message] of IN_BODY) itRefuses(title, HEADER + inKernel(text), message);

  it('is refused, with no stack overflow, when it nests without end', () => {
    const deep = (piece: string) => piece.repeat(100_000);
    const operands = ['(', '{', '[', '-', '!', '1?1:', '(.s64)'].map((piece) =>
      inKernel(`mov.b32 %r0, ${deep(piece)};`),
    );
    for (const text of [...operands, inKernel(deep('{')), `.global .u8 v${deep('[1]')} = ${deep('{')};`]) {
      assert.throws(() => parseWithSections(HEADER + text), PtxError);
    }
  });

  it('gives nothing but a PtxError inside the text, however it is mutated', () => {
    const mutator = new Mutator('mutations');
    let refused = 0;
    for (const text of mutator.rounds(3000, () => mutator.text(SAMPLE, ' .v4 .b128'))) {
      try {
        parseWithSections(text);
      } catch (error) {
        assert.ok(error instanceof PtxError, `${error} from:\n${text}`);
        const line = text.split('\n')[error.line - 1];
        assert.ok(
          line !== undefined && error.column >= 1 && error.column <= line.length + 1,
          `${error.line}:${error.column} is outside:\n${text}`,
        );
        refused++;
      }
    }
    assert.ok(refused > 1000, 'most mutations should break the text');
  });
});
