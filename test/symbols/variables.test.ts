import assert from 'node:assert/strict';
import type { SourceFrame } from '../../adapter/symbols/index';
import { needsCompiler } from '../support/compiler';
import { Mutator } from '../support/mutator';
import { BUFFER_BYTES, compile, damaged, symbols, texts, type Program } from './support';

const SOURCE = String.raw`
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <initializer_list>
enum Colour { RED, GREEN = 5, BLUE = -2 };
enum class Mode : unsigned char { Off, On = 200 };
struct Empty {};
struct Base { int id; };
struct Second { short tag; };
struct Point : Empty, Base, Second {
  float x;
  union { int whole; unsigned char part[4]; };
  __device__ float scaled(int by) const {
    auto inner = [this, by]() {
      return x * by; // in method lambda
    };
    return inner(); // in method
  }
};
struct Bits { unsigned a : 3; int b : 5; unsigned long long c : 40; bool d : 1; };
struct __attribute__((packed)) Packed { char first; unsigned wide : 30; unsigned rest : 20; };
struct Padded { int wide = 1; short narrow = 2; __device__ Padded() {} };
struct Child : Padded { short more = 3; };
struct Node { int value; Node *next; };
template <typename T, int N> struct Box { T v[N]; };
namespace ns { __device__ int counter = 3; namespace in { __constant__ float coef[3] = {0.1f, 2, 3}; } }
__device__ int counter = 9;
__device__ char name[8] = "warp";

__device__ __forceinline__ int twice(int a) {
  int b = a * 2;
  return b; // inlined
}

extern "C" __global__ void types(int *out) {
  __shared__ float tile[4][8];
  extern __shared__ short dynamic[];
  int i = threadIdx.x;
  unsigned long long big = 18446744073709551615ull;
  char letter = 'a';
  bool yes = true;
  float tenth = 0.1f;
  double third = 1.0 / 3;
  __half h = __ushort_as_half(0x2e66);
  __nv_bfloat16 bf = __ushort_as_bfloat16(0xc049);
  float4 v = {1, 2, 3, 4};
  Colour colour = BLUE;
  Mode mode = Mode::On;
  Bits bits = {5, -2, 1099511627775ull, true};
  Packed packed;
  packed.first = 1, packed.wide = 1000000007, packed.rest = 77;
  Point point;
  point.id = 7, point.tag = 8, point.x = 1.5f, point.whole = 0x04030201;
  Box<short, 2> box = {{-1, 2}};
  int cube[2][1][2] = {{{1, 2}}, {{3, 4}}};
  Node tail = {2, nullptr}, head = {1, &tail};
  const char *text = "hé\n";
  int &ref = i;
  int *middle = out + 990, *own = &cube[1][0][0];
  float (*row)[8] = tile + 3;
  auto lambda = [=, &big](int z) {
    return z + i + big; // in lambda
  };
  tile[i / 8][i % 8] = i;
  dynamic[i] = -i; // all set
  out[i] = lambda(2) + twice(i + 1) + point.scaled(3) + ns::counter + counter + ns::in::coef[1] + name[0];
}

extern "C" __global__ void scopes(int *out) {
  int x = threadIdx.x; // outer
  if (x < 16) {
    int y = x * 2; // before y
    int x = 7;
    out[y] = x; // shadowed
  }
  Child child;
  for (int each : {4, 5}) {
    out[x] = each; // range
  }
}
`;

describe('variables', () => {
  needsCompiler();
  let program: Program;
  before(() => (program = compile(SOURCE)));
  const at = (marker: string, lane = 3) => program.frame('types', marker, lane, { sharedBytes: 100 });
  const show = (frame: SourceFrame, text: string) => frame.evaluate(text, { assign: true }).text();
  const expectAll = (frame: SourceFrame, cases: Record<string, string>) =>
    assert.deepEqual(Object.fromEntries(Object.keys(cases).map((text) => [text, show(frame, text)])), cases);

  it('show each kind of type', () => {
    expectAll(at('all set'), {
      ...{ i: '3', big: '18446744073709551615', letter: "97 'a'", yes: 'true', tenth: '0.1' },
      ...{ third: '0.3333333333333333', h: '0.1', bf: '-3.14', v: '{x = 1, y = 2, z = 3, w = 4}', ref: '3' },
      ...{ colour: 'BLUE', mode: 'Mode::On', box: '{v = {-1, 2}}', cube: '{{{1, 2}}, {{3, 4}}}', name: '"warp"' },
      bits: '{a = 5, b = -2, c = 1099511627775, d = true}',
      packed: '{first = 1, wide = 1000000007, rest = 77}',
      point: '{Base = {id = 7}, Second = {tag = 8}, x = 1.5, whole = 67305985, part = {1, 2, 3, 4}}',
      lambda: '{big = 18446744073709551615, i = 3}',
      '*head.next': '{value = 2, next = 0x0}',
    });
    assert.match(show(at('all set'), 'text'), /^0x[\da-f]+ "hé\\n"$/);
  });

  it('name their types as C++ does', () => {
    const frame = at('all set');
    const types = ['cube', 'row', 'text', 'box', '&row', 'h', 'lambda'].map((text) => frame.evaluate(text).typeName);
    assert.deepEqual(types, [
      'int[2][1][2]',
      'float (*)[8]',
      'const char *',
      'Box<short, 2>',
      'float (**)[8]',
      '__half',
      'lambda',
    ]);
  });

  it('show integers in hexadecimal on request', () => {
    assert.equal(at('all set').evaluate('box').text({ hex: true }), '{v = {0xffff, 0x2}}');
  });

  it('open a pointer as the elements that remain', () => {
    const frame = at('all set');
    const counts = ['out', 'middle', 'own', 'row', 'tail.next'].map((text) => frame.evaluate(text).childCount);
    assert.deepEqual(counts, [BUFFER_BYTES / 4, 10, 2, 1, 0]);
    assert.deepEqual(texts(frame.evaluate('middle').children(8, 5)), { '[8]': '998', '[9]': '999' });
    assert.deepEqual(texts(frame.evaluate('head.next').children()), { value: '2', next: '0x0' });
  });

  it('give every child an expression that means it', () => {
    const frame = at('all set');
    const check = (value: ReturnType<SourceFrame['evaluate']>, depth: number) => {
      assert.equal(frame.evaluate(value.expression!).text(), value.text(), value.expression);
      if (depth > 0) for (const child of value.children(0, 5)) check(child, depth - 1);
    };
    for (const value of [...frame.locals(), ...frame.variables('shared'), ...frame.variables('global')])
      check(value, 3);
  });

  it('list shared, global and constant memory under source names', () => {
    const frame = at('all set');
    assert.deepEqual(texts(frame.variables('global')), { 'ns::counter': '3', counter: '9', name: '"warp"' });
    assert.deepEqual(texts(frame.variables('const')), { 'ns::in::coef': '{0.1, 2, 3}' });
    const shared = frame.variables('shared').map(({ name, typeName }) => `${name} ${typeName}`);
    assert.deepEqual(shared.sort(), ['dynamic short[50]', 'tile float[4][8]']);
    assert.deepEqual(texts(symbols.outside([program.module]).variables('const')), { 'ns::in::coef': '{0.1, 2, 3}' });
  });

  it("take part in expressions with the program's types and enumerators", () => {
    expectAll(at('all set'), {
      ...{
        'tile[3][7] + coef[1]': '33',
        'counter + ns::counter': '12',
        'out[i]@3': '{3, 4, 5}',
        '*middle@i': '{990, 991, 992}',
      },
      ...{
        'middle - out': '990',
        'point.id + (&point)->tag': '15',
        '((Second *)&point)->tag': '8',
        'sizeof(Point)': '16',
      },
      ...{
        'colour == BLUE && mode == Mode::On': 'true',
        'Second(point).tag': '8',
        '(Colour)5': 'GREEN',
        'bits.a - 6': '-1',
        'h * h': '0.009995',
      },
      ...{
        '*(Box<short, 2> *)(out + 5)': '{v = {5, 0}}',
        '*(int2 *)middle': '{x = 990, y = 991}',
        '(int &)tenth': '1036831949',
      },
      ...{ '(*row)[1]': '25', '(yes ? head : tail).value': '1', '(*(int (*)[2][3])out)[1]': '{3, 4, 5}' },
    });
  });

  it('name the element at an address', () => {
    const { warp } = program.stop('types', 'all set', { sharedBytes: 100 });
    const [frame] = symbols.stack(warp, 0);
    for (const path of ['tile[3][7]', 'out[17]', 'cube[1][0][1]', 'v.z', 'ns::in::coef[2]', 'dynamic[4]', 'tile[2]']) {
      const { address, size } = frame.evaluate(path).memory!;
      assert.equal(symbols.valueAt(warp, 0, address, size)?.name, path);
    }
  });

  it('can be assigned, one lane at a time', () => {
    const { warp } = program.stop('types', 'all set', { sharedBytes: 100 });
    const [frame] = symbols.stack(warp, 3);
    frame.evaluate('bits.b').assign('-16');
    frame.evaluate('letter').assign("98 'b'");
    expectAll(frame, {
      'h = 1 / 3.': '0.3333',
      'ref += 2.9': '5',
      'i++': '5',
      i: '6',
      'tail = head, tail.value': '1',
      letter: "98 'b'",
    });
    assert.equal(show(frame, 'bits'), '{a = 5, b = -16, c = 1099511627775, d = true}');
    assert.equal(show(symbols.stack(warp, 4)[0], 'i'), '4');
  });

  it('stay as they were when an assignment fails', () => {
    const frame = at('all set');
    assert.throws(() => show(frame, 'i = 9, out[0] = 5, out[5000] = 1'), /no device memory/);
    assert.throws(() => frame.evaluate('i').assign('(out[0] = 5) / 0'), /Division by zero/);
    assert.throws(() => frame.evaluate('i = 9'), /not allowed/);
    expectAll(frame, { i: '3', 'out[0]': '0' });
  });

  it("include a lambda's captures and a method's members", () => {
    assert.deepEqual(texts(at('in lambda').locals()), { z: '2', big: '18446744073709551615', i: '3' });
    expectAll(at('in method'), { 'x * by': '4.5', 'this->id + tag': '15' });
    expectAll(at('in method lambda'), { 'x * by': '4.5', 'this->id': '7' });
  });

  it('belong to their own frame where a call is inlined', () => {
    const [inner, outer] = symbols.stack(program.stop('types', 'inlined', { sharedBytes: 100 }).warp, 3);
    assert.deepEqual([inner.name, inner.inlined, texts(inner.locals())], ['twice', true, { a: '4', b: '8' }]);
    assert.deepEqual([outer.name, outer.source!.line, show(outer, 'i')], ['types', program.line('all set') + 1, '3']);
  });

  it('appear once declared, and hide outer ones', () => {
    const names = (marker: string) => Object.entries(texts(program.frame('scopes', marker, 5).locals())).slice(1);
    assert.deepEqual(names('outer'), []);
    assert.deepEqual(names('before y'), [['x', '5']]);
    assert.throws(() => program.frame('scopes', 'before y').evaluate('y'), /'y' does not exist yet/);
    assert.deepEqual(names('shadowed'), [
      [`x @ line ${program.line('outer')}`, '5'],
      ['y', '10'],
      ['x', '7'],
    ]);
  });

  it('are summed up across the warp', () => {
    const { i, tenth } = texts(at('all set').lanes());
    assert.deepEqual([i, tenth], ['0…31', 'all 0.1']);
    assert.equal(at('all set').evaluateAcrossLanes('i / 16').text(), '0 ×16, 1 ×16');
    const [, outer, y] = program.frame('scopes', 'shadowed').lanes();
    assert.equal(y.text(), '0, 2…30 (lanes 0-15)');
    assert.deepEqual(texts(y.children(15, 2)), { 'lane 15': '30', 'lane 16 (inactive)': '<not in scope>' });
    assert.deepEqual(texts(outer.children(31)), { 'lane 31 (inactive)': '31' });
  });

  it("leave out the compiler's temporaries, and name a base with padding", () => {
    const rest = texts(program.frame('scopes', 'range').locals().slice(1));
    assert.deepEqual(rest, { x: '0', child: '{Padded = {wide = 1, narrow = 2}, more = 3}', each: '4' });
  });

  it('are at worst missing where the debug information is damaged', () => {
    const mutator = new Mutator('types');
    let shown = 0;
    for (const mutant of mutator.rounds(15, () => damaged(program, mutator))) {
      const frame = mutant.frame('types', 'all set', 0, { sharedBytes: 100 });
      const values = [...frame.locals(), ...frame.variables('shared')];
      shown += Object.keys(texts([...values, ...values.flatMap((value) => value.children(0, 3))])).length;
      assert.equal(frame.evaluate('threadIdx.x').text(), '0');
    }
    assert.ok(shown > 0);
  });

  it('are read for each lane by a condition', () => {
    const { warp, pc } = program.stop('types', 'all set', { sharedBytes: 100 });
    const text = 'out[i] == 9 && big == -1 && letter == 97 && box.v[1] == 2 || tile[i / 8][i % 8] == 30';
    assert.equal(symbols.condition(text, pc)(warp, -1), (1 << 9) | (1 << 30));
  });

  it('are the same to a condition through a pointer that the lanes share and through one that differs', () => {
    const { warp, pc } = program.stop('types', 'all set', { sharedBytes: 100 });
    for (const text of ['out[i] == 9', '(out + i)[0] == 9', '(out - i)[2 * i] == 9', '((short *)out)[2 * i] == 9'])
      assert.equal(symbols.condition(text, pc)(warp, -1), 1 << 9, text);
  });

  it('complete names and members', () => {
    const frame = at('all set');
    assert.deepEqual(frame.complete('1 + thi'), { start: 4, names: ['third'] });
    assert.deepEqual(frame.complete('2 * head.next->'), { start: 15, names: ['value', 'next'] });
    assert.deepEqual(frame.complete('threadIdx.').names, ['x', 'y', 'z']);
    assert.deepEqual(frame.complete('ns::c').names, ['ns::counter']);
  });
});

describe('a virtual base', () => {
  needsCompiler();

  it('is shown in a whole object, and is unavailable through a pointer', () => {
    const frame = compile(`struct A { int a; };
      struct B : virtual A { int b; };
      __global__ void bases(B* part) {
        part->b = 0; // given
      }`).frame('bases', 'given');
    // A whole B is a pointer to its table, then b, then a. Each int of the buffer holds its own index.
    const paths = ['(*(B(*)[1])part)[0].a', 'part->b', 'part->a', '((B*)part)[0].a'];
    assert.deepEqual(
      paths.map((path) => frame.evaluate(path).text()),
      ['3', '2', '<unavailable>', '<unavailable>'],
    );
    assert.throws(() => frame.evaluate('(A*)part'), /virtual base A/);
  });
});
