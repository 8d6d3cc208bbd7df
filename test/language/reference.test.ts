import assert from 'node:assert/strict';
import fc from 'fast-check';
import { modifiersAfter, parsePtx, refusalOf, supportedInstructions } from '../../emulator/index';
import { indented, ptxLinesOf } from '../../extension/language/listing';
import { INSTRUCTIONS } from '../../extension/language/reference/instructions';
import { describeModifier, GENERAL_MODIFIERS } from '../../extension/language/reference/modifiers';
import { describeSpecialRegister, SPECIAL_REGISTERS } from '../../extension/language/reference/special-registers';
import { HEADER } from '../support/kernel';

const MNEMONICS = [...new Set([...supportedInstructions().values()].flat())];
const REGISTERS = '.reg .pred %p; .reg .b16 %h; .reg .b32 %r; .reg .b64 %d; .reg .b128 %q; .shared .b32 s; L:';

function refusalOfText(text: string) {
  const { functions } = parsePtx(`${HEADER}.entry k() { ${REGISTERS} ${text}; }`, 'test.ptx');
  return refusalOf(functions.get('k')!.body!.instructions[0]);
}

describe('the texts about PTX', () => {
  it('cover every instruction that can run', () => {
    assert.deepEqual(
      MNEMONICS.filter((name) => !INSTRUCTIONS.has(name)),
      [],
    );
  });

  it('cover every modifier that completion offers', () => {
    const missing = MNEMONICS.flatMap((mnemonic) => {
      const second = (first: string) => modifiersAfter(`${mnemonic}.${first}`, []);
      const offered = new Set(modifiersAfter(mnemonic, []).flatMap((first) => [first, ...second(first)]));
      return [...offered].filter((name) => !describeModifier(mnemonic, name)).map((name) => `${mnemonic}.${name}`);
    });
    assert.deepEqual(missing, []);
  });

  it('offer only special registers that can be read', () => {
    for (const name of SPECIAL_REGISTERS) {
      assert.ok(describeSpecialRegister(name), name);
      assert.equal(refusalOfText(`mov.u32 %r, ${name}`), undefined, name);
    }
  });
});

describe('a dry run', () => {
  it('accepts or refuses any instruction, and never breaks', () => {
    const operand = fc.constantFrom(
      ...['%p', '!%p', '%h', '%r', '%r', '%d', '%q', '%r|%p', '%r.b0', '%tid', '_', 'L', 's', 'k', '4', '1.5'],
      ...['[%d]', '[s+4]', '[%d, {%r, %r}]', '{%r, %r}', '{%r, %r, %r, %r}', '{}'],
    );
    const grow = (opcode: string, pick: number) => {
      const offered = modifiersAfter(opcode, GENERAL_MODIFIERS);
      return offered.length > 0 ? `${opcode}.${offered[pick % offered.length]}` : opcode;
    };
    const verdicts = new Set<boolean | undefined>();
    const mnemonic = fc.constantFrom(...MNEMONICS.filter((name) => name !== 'bra'));
    fc.assert(
      fc.property(
        mnemonic,
        fc.array(fc.nat(), { maxLength: 7 }),
        fc.array(operand, { maxLength: 5 }),
        (name, picks, operands) => {
          verdicts.add(refusalOfText(`${picks.reduce(grow, name)} ${operands.join()}`)?.invalid);
        },
      ),
      { seed: 7, numRuns: 2000 },
    );
    assert.equal(verdicts.size, 3);
  });
});

describe('the PTX of a source line', () => {
  it('is indented by its brackets', () => {
    const tidy =
      '.entry k(\n    .param .u32 n\n)\n{\n    {mov.b32 {a, b}, c;\n        ret;} // {\n\nend:\n    ret;\n}\n';
    assert.equal(indented(tidy.replace(/^ +/gm, '')), tidy);
  });

  it('includes what the line inlines, and nothing of another file', () => {
    const body = [
      '.entry k() { .reg .b32 %r;',
      '.loc 1 5 1',
      'mov.u32 %r, 1;',
      '.loc 2 5 1',
      'mov.u32 %r, 2;',
      '.loc 2 9 1, function_name f, inlined_at 1 5 1',
      'mov.u32 %r, 3; }',
      '.file 1 "k.cu"',
      '.file 2 "other.cuh"',
    ];
    // The header has three lines.
    assert.deepEqual([...ptxLinesOf(HEADER + body.join('\n'), '/nowhere/k.cu')], [[5, [6, 10]]]);
  });
});
