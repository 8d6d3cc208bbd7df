import assert from 'node:assert/strict';
import { displayName, isSystemPath, matchesFunction } from '../../adapter/symbols/index';

describe('names', () => {
  it('drop the return type, the parameters and private namespaces', () => {
    const names = {
      plain: 'plain',
      _Z3addPfi: 'add',
      _ZN2ns6reduceIfLi4EEEvPT_: 'ns::reduce<float, 4>',
      _ZNK1P5twiceEi: 'P::twice',
      _ZNK1FclEi: 'F::operator()',
      _ZN1FltERKS_: 'F::operator<',
      _ZN1FptEv: 'F::operator->',
      _ZN1FcvfEv: 'F::operator float',
      _ZN1VD1Ev: 'V::~V',
      _ZN12_GLOBAL__N_14hideEv: 'hide',
      _ZN34_INTERNAL_90e870f9_4_k_cu_fd82701111make_float4Effff: 'make_float4',
      _Z4pickIiEPKT_i: 'pick<int>',
      _ZZ4mainENKUliE_clEi: 'main::{lambda(int)#1}::operator()',
      _ZZ1kPfE4tile: 'k::tile',
    };
    for (const [symbol, name] of Object.entries(names)) assert.equal(displayName(symbol), name);
  });

  it('match with or without namespaces, template arguments and parameters', () => {
    const symbol = '_ZN2ns6reduceIfLi4EEEvPKT_';
    for (const name of [symbol, 'reduce', 'ns::reduce', 'reduce<float,4>', ' ns::reduce<float, 4>(const float *)'])
      assert.ok(matchesFunction(symbol, name), name);
    for (const name of ['', 'red', 'duce', 'ns', 'other::reduce', 'reduce<int, 4>', 'reduce(int*)'])
      assert.ok(!matchesFunction(symbol, name), name);
    assert.ok(matchesFunction('_ZNK1FclEi', 'F::operator()'));
  });

  it("tell the toolkit's headers from the user's", () => {
    const system = ['/usr/include/c++/12/cmath', '/opt/env/targets/x86_64-linux/include/cccl/cub/cub.cuh'];
    const users = ['/home/me/cuda/include/kernels.cuh', '/home/me/app/include/cuda/util.cuh', '/usr/src/app/a.cu'];
    assert.deepEqual([...system, ...users].filter(isSystemPath), system);
  });
});
