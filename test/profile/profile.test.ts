import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { countGlobal, countShared } from '../../adapter/engine/profile/costs';
import type { LineCounts, Profile } from '../../adapter/engine/profile/counts';
import { ROOT } from '../../scripts/root';
import { folderWith, warpstep } from '../support/cli';
import { needsCompiler } from '../support/compiler';
import { HEADER } from '../support/kernel';

/** Each source stays in one place, so that it is compiled once. */
const folders = new Map<string, string>();

function folderOf(name: string, source: string): string {
  if (!folders.has(source)) folders.set(source, folderWith({ [name]: source }));
  return folders.get(source)!;
}

/** Gives the counts of a kernel's line that holds some text. */
function profileOf(name: string, source: string, ...options: string[]) {
  const { stderr } = warpstep(['run', name, '--profile', '--format', 'json', ...options], {
    cwd: folderOf(name, source),
  });
  const { profile, findings } = JSON.parse(stderr) as { profile: Profile; findings: { kind: string }[] };
  const line = (text: string, kernel = profile.kernels[0].name): LineCounts => {
    const number = source.split('\n').findIndex((written) => written.includes(text)) + 1;
    const { lines } = profile.kernels.find(({ name }) => name === kernel)!;
    return lines.find(({ file, line }) => file === name && line === number)!;
  };
  return { ...profile, findings, line };
}

describe('the profile of one warp of PTX', () => {
  const source = `${HEADER}.entry k(.param .u64 data) {
    .reg .b32 %lane, %a, %b, %v<4>; .reg .b64 %g, %at, %s; .reg .pred %odd, %low;
    .shared .align 16 .b8 first[4100]; .shared .align 4 .b8 second[128];
    ld.param.u64 %g, [data]; mov.u32 %lane, %laneid; mov.u32 %a, first; mov.u32 %v0, 0; mov.u32 %v1, 0;
    and.b32 %b, %lane, 1; setp.ne.u32 %odd, %b, 0; setp.lt.u32 %low, %lane, 8;

    ld.global.u32 %v2, [%g]; // one word
    mad.wide.u32 %at, %lane, 4, %g; ld.global.u32 %v2, [%at+4]; // off by a word
    mad.wide.u32 %at, %lane, 1, %g; ld.global.u8 %v2, [%at]; // bytes
    mad.wide.u32 %at, %lane, 16, %g; ld.global.v4.u32 {%v0, %v1, %v2, %v3}, [%at]; // vectors
    @%low st.global.u32 [%at], %lane; // eight lanes

    ld.shared.u32 %v2, [first]; // broadcast
    add.u32 %b, %a, %lane; ld.shared.u8 %v2, [%b]; // four lanes to a word
    mad.lo.u32 %b, %lane, 8, %a; ld.shared.u32 %v2, [%b]; // every other word
    ld.shared.v2.u32 {%v0, %v1}, [%b]; // doubles in a row
    mad.lo.u32 %b, %lane, 16, %a; ld.shared.v2.u32 {%v0, %v1}, [%b]; // every other double
    ld.shared.v4.u32 {%v0, %v1, %v2, %v3}, [%b]; // quads in a row
    mad.lo.u32 %b, %lane, 128, %a; ld.shared.v4.u32 {%v0, %v1, %v2, %v3}, [%b]; // a column of quads
    mov.u32 %b, second; selp.u32 %b, %b, %a, %odd; ld.shared.u32 %v2, [%b]; // both starts
    add.u32 %v3, %a, 4; selp.u32 %b, %b, %v3, %odd; ld.shared.u32 %v2, [%b]; // both in bank 1
    cvta.shared.u64 %s, first; selp.u64 %s, %s, %at, %low; ld.u32 %v2, [%s]; // either space
    mad.lo.u32 %b, %lane, 16, %a; cp.async.cg.shared.global [%b], [%at], 16; // copy
    cp.async.wait_all;
    @!%low bra end;
    mov.u32 %v2, 0; // diverged
  end:
    ret;
  }`;
  let line: (text: string) => LineCounts;
  before(() => ({ line } = profileOf('k.ptx', source, '--block', '32', '--param', 'u32[256]=0', '--no-checks')));

  it('counts sectors against the fewest that hold the same bytes', () => {
    assert.deepEqual(line('one word').global, { load: { requests: 1, sectors: 1, fewest: 1 } });
    assert.deepEqual(line('off by a word').global, { load: { requests: 1, sectors: 5, fewest: 4 } });
    assert.deepEqual(line('// bytes').global, { load: { requests: 1, sectors: 1, fewest: 1 } });
    assert.deepEqual(line('vectors').global, { load: { requests: 1, sectors: 16, fewest: 16 } });
    assert.deepEqual(line('eight lanes').global, { store: { requests: 1, sectors: 4, fewest: 1 } });
  });

  const banks = (text: string) => [line(text).shared.load?.conflicts, line(text).shared.load?.worst];

  it('sees no conflict between lanes that want one word', () => {
    assert.deepEqual(banks('broadcast'), [0, 1]);
    assert.deepEqual(banks('four lanes to a word'), [0, 1]);
    assert.deepEqual(banks('every other word'), [1, 2]);
  });

  it('serves 8-byte accesses by half warps, and 16-byte ones by quarters', () => {
    assert.deepEqual(banks('doubles in a row'), [0, 1]);
    assert.deepEqual(banks('every other double'), [2 * 1, 2]);
    assert.deepEqual(banks('quads in a row'), [0, 1]);
    assert.deepEqual(banks('a column of quads'), [4 * 7, 8]);
  });

  it('takes banks from where variables lie in the block', () => {
    // The second variable begins at byte 4,100, which is in bank 1.
    assert.deepEqual(banks('both starts'), [0, 1]);
    assert.deepEqual(banks('both in bank 1'), [1, 2]);
  });

  it('counts an instruction in each space that it reaches', () => {
    const clean = { requests: 1, conflicts: 0, worst: 1 };
    assert.deepEqual(line('either space').shared, { load: clean });
    assert.deepEqual(line('either space').global, { load: { requests: 1, sectors: 12, fewest: 3 } });
    assert.deepEqual(line('// copy').shared, { store: clean });
    assert.deepEqual(line('// copy').global, { load: { requests: 1, sectors: 16, fewest: 16 } });
  });

  it('counts the lanes on each side of a branch', () => {
    assert.deepEqual([line('diverged').instructions, line('diverged').lanes], [1, 8]);
    assert.deepEqual([line('ret;').instructions, line('ret;').lanes], [1, 32]);
  });

  it('counts once an instruction that a finding interrupts', () => {
    const racy = `${HEADER}.entry k(.param .u64 data) { .reg .b64 %g; .reg .b32 %t;
      ld.param.u64 %g, [data]; mov.u32 %t, %tid.x;
      st.global.u32 [%g], %t;
    }`;
    const { line, findings } = profileOf('k.ptx', racy, '--block', '64', '--param', 'u32[1]');
    assert.deepEqual(
      findings.map(({ kind }) => kind),
      ['data-race'],
    );
    assert.equal(line('st.global').instructions, 2);
    assert.deepEqual(line('st.global').global, { store: { requests: 2, sectors: 2, fewest: 2 } });
  });
});

describe('the costs of any access', () => {
  it('equal those of a count byte by byte', () => {
    const indices = fc.array(fc.integer({ min: -64, max: 200 }), { minLength: 32, maxLength: 32 });
    const property = fc.property(fc.constantFrom(1, 2, 4, 8, 16), indices, fc.integer(), (size, picked, mask) => {
      const lanes = mask || 1;
      const access = { size, lanes, addresses: Float64Array.from(picked, (i) => i * size), kind: 'load' } as const;
      const bytesOf = (from: number, to: number) =>
        picked.flatMap((index, lane) =>
          lane >= from && lane < to && (lanes >>> lane) & 1
            ? Array.from({ length: size }, (_, i) => index * size + i)
            : [],
        );
      const global = { requests: 0, sectors: 0, fewest: 0 };
      countGlobal(global, { ...access, space: 'global' });
      assert.equal(global.sectors, new Set(bytesOf(0, 32).map((byte) => byte >> 5)).size);
      assert.equal(global.fewest, Math.ceil(new Set(bytesOf(0, 32)).size / 32));

      const together = size === 16 ? 8 : size === 8 ? 16 : 32;
      const ways = Array.from({ length: 32 / together }, (_, part) => {
        const words = [...new Set(bytesOf(part * together, (part + 1) * together).map((byte) => byte >> 2))];
        return Math.max(1, ...words.map((word) => words.filter((other) => (other & 31) === (word & 31)).length));
      });
      const shared = { requests: 0, conflicts: 0, worst: 1 };
      countShared(shared, { ...access, space: 'shared' });
      assert.deepEqual(shared, {
        requests: 1,
        conflicts: ways.reduce((sum, n) => sum + n - 1, 0),
        worst: Math.max(...ways),
      });
    });
    fc.assert(property, { seed: 4, numRuns: 500 });
  });
});

describe('the profile of a CUDA program', () => {
  needsCompiler();
  const example = (name: string) => readFileSync(join(ROOT, 'examples', name), 'utf8');

  for (const options of [[], ['--optimize']]) {
    it(`has the textbook counts for the three transposes ${options.join()}`, () => {
      const { line } = profileOf('transpose.cu', example('transpose.cu'), ...options);
      // A warp moves 32 floats: four sectors along a row, and a sector for each down a column.
      const requests = (128 * 128) / 32;
      const row = { requests, sectors: 4 * requests, fewest: 4 * requests };
      const clean = { requests, conflicts: 0, worst: 1 };
      const counts = (text: string, kernel: string) => [line(text, kernel).global, line(text, kernel).shared];
      assert.deepEqual(counts('out[x * N', 'naive'), [{ load: row, store: { ...row, sectors: 32 * requests } }, {}]);
      assert.deepEqual(counts('tile[y][x] =', 'tiled'), [{ load: row }, { store: clean }]);
      assert.deepEqual(counts('= tile[x][y]', 'tiled'), [
        { store: row },
        { load: { requests, conflicts: 31 * requests, worst: 32 } },
      ]);
      assert.deepEqual(counts('wide[y][x] =', 'padded'), [{ load: row }, { store: clean }]);
      assert.deepEqual(counts('= wide[x][y]', 'padded'), [{ store: row }, { load: clean }]);
    });

    it(`charges a toolkit function to the line that calls it ${options.join()}`, () => {
      const source = `__global__ void k(int *a) {
        atomicAdd(a + 8 * threadIdx.x, 1);
        if (threadIdx.x < 4)
          atomicAdd(a, 2);
      }`;
      const { line, kernels } = profileOf('k.cu', source, '--block', '32', '--param', 'i32[256]=0', ...options);
      assert.deepEqual(line('8 * threadIdx').global, { atomic: { requests: 1, sectors: 32, fewest: 4 } });
      assert.deepEqual(line('(a, 2)').global, { atomic: { requests: 1, sectors: 1, fewest: 1 } });
      assert.deepEqual(
        kernels[0].lines.filter(({ file }) => file && file !== 'k.cu'),
        [],
      );
    });
  }

  it('prints a table for the kernels that the filter lets through', () => {
    const args = ['run', 'transpose.cu', '--profile', '--kernel-filter', 'tiled'];
    const { status, stdout, stderr } = warpstep(args, { cwd: folderOf('transpose.cu', example('transpose.cu')) });
    assert.deepEqual([status, stdout], [0, '0 wrong elements\n']);
    assert.deepEqual(stderr.match(/^\w+(?=: 1 launch)/gm), ['tiled']);
    assert.match(
      stderr,
      /transpose\.cu:21 +100% +global store +512 +2,048 +2,048 +out\[.*\n +shared load +512 +15,872 +32-way\n/,
    );
    assert.match(stderr, /debug build/);
  });
});
