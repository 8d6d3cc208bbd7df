import assert from 'node:assert/strict';
import { parsePtx, type Operand, type PtxModule } from '../../emulator/index';
import { bodyOf, parse, SAMPLE } from './support/sample';

const operandOf = (text: string): Operand => bodyOf(`mov.b32 %r0, ${text};`).instructions[0].operands[1];
const initialOf = (declaration: string) => {
  const { initial, size } = parse(`.global .u32 other[4]; .global ${declaration};`).variables.get('v')!;
  const bytes = new Uint8Array(size);
  bytes.set(initial!.bytes);
  return { bytes, relocations: initial!.relocations };
};
const bytesOf = (array: ArrayBufferView) => new Uint8Array(array.buffer);

describe('the PTX parser', () => {
  const sample = () => parsePtx(SAMPLE, 'sample.ptx');

  it('asks for an address size only of the versions that can state one', () => {
    assert.deepEqual([...parsePtx('.version 1.4 .target sm_10 .entry k { exit; }', 'old.ptx').functions.keys()], ['k']);
    assert.throws(() => parsePtx('.version 2.3 .target sm_20 .entry k { exit; }', 'old.ptx'), /64-bit/);
  });

  it('reads the header, files and declarations', () => {
    const { version, target, files, variables, functions } = sample();
    assert.deepEqual([version, target, [...files]], ['8.5', ['sm_89', 'debug'], [[1, '/données/my kernel.cu']]]);
    assert.deepEqual(
      [...variables.values()].map((v) => [v.name, v.space, v.linkage, v.dimensions, v.size, v.alignment]),
      [
        ['table', 'global', 'internal', [2, 2], 16, 4],
        ['pointers', 'const', 'internal', [2], 16, 8],
        ['dynamic', 'shared', 'extern', [0], 0, 16],
      ],
    );
    assert.deepEqual(
      [...functions.values()].map((f) => [
        f.name,
        f.isKernel,
        f.results.length,
        f.parameters.map((p) => p.name),
        !!f.body,
      ]),
      [
        ['vprintf', false, 1, ['format', 'values'], false],
        ['twice', false, 1, ['%x'], true],
        ['main', true, 0, ['data', 'pair'], true],
      ],
    );
    assert.deepEqual(functions.get('main')!.directives.get('maxntid'), [256, 1, 1]);
  });

  it('gives each instruction its position and the .loc in force', () => {
    const { instructions } = sample().functions.get('main')!.body!;
    const lines = SAMPLE.split('\n');
    for (const { opcode, guard, line, column } of instructions) {
      assert.ok(
        lines[line - 1].slice(column - 1).startsWith(guard ? '@' : opcode),
        `${opcode} is not at ${line}:${column}`,
      );
    }
    assert.deepEqual(
      instructions.map(({ source }) => source!.line),
      [7, 7, 7, 7, 2, 2, 2, 2],
    );
    const { functionName, inlinedAt } = instructions[4].source!;
    assert.deepEqual([functionName, inlinedAt!.line, inlinedAt!.column], [{ label: '$L__name', offset: 1 }, 7, 3]);
  });

  it('reads CRLF and a byte-order mark as it reads clean text', () => {
    const summary = (module: PtxModule) => [
      module.functions,
      module.variables,
      module.files,
      module.section('.debug_str'),
    ];
    const crlf = SAMPLE.replaceAll('\n', '\r\n');
    for (const text of [crlf, `\ufeff${SAMPLE}`, `\ufeff${crlf}`])
      assert.deepEqual(summary(parsePtx(text, 'sample.ptx')), summary(sample()));
  });

  describe('constants', () => {
    const INTEGERS = {
      '0x1F': 31n,
      '017': 15n,
      '0b101': 5n,
      '42U': 42n,
      '-1': -1n,
      '18446744073709551615': -1n,
      WARP_SZ: 32n,
      '1 + 2 * 3': 7n,
      '(1 + 2) * 3': 9n,
      '10 - 4 - 3': 3n,
      '1 << 4 | 1': 17n,
      '~0 & 0xff ^ 1': 254n,
      '-7 / 2': -3n,
      '-8 >> 1': -4n,
      '(.u64)-8 >> 60': 15n,
      '-1 < 0': 1n,
      '-1 < 0U': 0n,
      '-8 / 2U': 2n ** 63n - 4n,
      '-8 >> 1U': -4n,
      '~0 >> 60': 15n,
      '(1U - 2) > 0': 1n,
      '(1 << 63) < 0': 1n,
      '2 == 3 || !0': 1n,
      '0 ? 1 : 2': 2n,
    };
    for (const [text, value] of Object.entries(INTEGERS)) {
      it(`${text} is ${value}`, () => {
        const operand = operandOf(text);
        assert.equal(operand.kind === 'integer' && BigInt.asIntN(64, operand.value), value);
      });
    }

    it('keeps the exact bits of floats, and takes decimal ones as doubles', () => {
      assert.deepEqual(['0f7FC00001', '0D8000000000000001', '1.5', '-2.5e-1', '1.0 / 4.0'].map(operandOf), [
        { kind: 'float', bits: 0x7fc00001n, width: 32 },
        { kind: 'float', bits: 0x8000000000000001n, width: 64 },
        { kind: 'float', bits: 0x3ff8000000000000n, width: 64 },
        { kind: 'float', bits: 0xbfd0000000000000n, width: 64 },
        { kind: 'float', bits: 0x3fd0000000000000n, width: 64 },
      ]);
    });

    it('reads each spelling of an address offset', () => {
      const offsets = ['[%r1]', '[%r1+8]', '[%r1+-8]', '[%r1+-8U]', '[%r1 + 2*4]']
        .map(operandOf)
        .map((o) => o.kind === 'address' && o.offset);
      assert.deepEqual(offsets, [0n, 8n, -8n, -8n, 8n]);
    });
  });

  describe('scopes', () => {
    it('let an inner register hide an outer one, until the scope ends', () => {
      const { instructions } = bodyOf(
        'mov.b32 %r1, 0; { .reg .b16 %r1; mov.b16 %r1, 0; { mov.b16 %r1, 0; } } mov.b32 %r1, 0;',
      );
      const [outer, inner, innermost, again] = instructions.map(({ operands }) => operands[0]);
      assert.notEqual(inner, outer);
      assert.equal(innermost, inner);
      assert.equal(again, outer);
    });

    it('give each copy of inline assembly its own label', () => {
      const { instructions } = bodyOf('{ bra L; L: ret; } { bra L; ret; L: ret; } { bra OUT; } OUT:');
      const targets = instructions
        .flatMap(({ operands }) => operands)
        .map((label) => label.kind === 'label' && label.index);
      assert.deepEqual(targets, [1, 4, 6]);
    });

    it('record what a function refers to in the module', () => {
      const text =
        '.global .u32 used, hidden, unused; .func f() { ret; } .entry k() { .reg .b64 hidden; mov.u64 hidden, used; call f; }';
      assert.deepEqual(parse(text).functions.get('k')!.body!.references, new Set(['used', 'f']));
    });
  });

  describe('initialisers', () => {
    const CASES: Record<string, ArrayBufferView> = {
      '.s16 v = -2': Int16Array.of(-2),
      '.u8 v[4] = {1, 255}': Uint8Array.of(1, 255, 0, 0),
      '.u64 v[] = {1, 0xFFFFFFFFFFFFFFFE}': BigInt64Array.of(1n, -2n),
      '.f32 v[3] = {0.1, 0f3F800000, -2.0}': Float32Array.of(0.1, 1, -2),
      '.f64 v = 0.1': Float64Array.of(0.1),
      '.s32 v[][2] = {{1, 2}, {3, 4}, {5, 6}}': Int32Array.of(1, 2, 3, 4, 5, 6),
      '.s32 v[3][2] = {{1}, {2}}': Int32Array.of(1, 0, 2, 0, 0, 0),
      '.v2 .u16 v = {1, 2}': Uint16Array.of(1, 2),
    };
    for (const [declaration, expected] of Object.entries(CASES)) {
      it(declaration, () => assert.deepEqual(initialOf(declaration).bytes, bytesOf(expected)));
    }

    it('hold addresses, whole or a byte at a time', () => {
      assert.deepEqual(initialOf('.u64 v[3] = {0, other, generic(other)+8}').relocations, [
        { offset: 8, size: 8, symbol: 'other', addend: 0, byte: 0 },
        { offset: 16, size: 8, symbol: 'other', addend: 8, byte: 0 },
      ]);
      assert.deepEqual(initialOf('.u8 v[2] = {7, 0xFF00(generic(other)+4)}').relocations, [
        { offset: 1, size: 1, symbol: 'other', addend: 4, byte: 1 },
      ]);
    });
  });

  describe('sections', () => {
    it('hold bytes, labels and relocations', () => {
      const { labels, relocations, bytes } = sample().section('.debug_str')!;
      assert.deepEqual([[...labels], [...bytes.subarray(0, 3)], bytes.length], [[['$L__name', 0]], [95, 102, 0], 15]);
      assert.deepEqual(
        relocations.map(({ offset, size, symbol }) => [offset, size, symbol]),
        [
          [3, 4, '.debug_abbrev'],
          [7, 8, '$L__begin'],
        ],
      );
      assert.equal(sample().section('.debug_info'), undefined);
    });

    it('join their pieces, and end at no brace in a comment', () => {
      const section = parse('.section .s { .b16 0x102 // }\n } .section .s { /* } */ L: .b8 -1 }').section('.s')!;
      assert.deepEqual([[...section.bytes], section.labels.get('L')], [[2, 1, 255], 2]);
    });
  });
});
