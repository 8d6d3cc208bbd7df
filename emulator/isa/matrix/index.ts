import type { Definition, Family } from '../decoder';
import { multiply } from './multiply';
import { loadFragment, loadMatrices, storeFragment, transposeMatrix } from './transfer';

function warpWide(definition: Definition): Definition {
  return (c) => {
    c.required(['sync']);
    c.has('aligned');
    definition(c);
  };
}

const WMMA: Family = { load: loadFragment, store: storeFragment, mma: (c) => multiply(c, 'wmma') };

export const matrix: Family = {
  mma: warpWide((c) => multiply(c, 'mma')),
  wmma: warpWide((c) => WMMA[c.required(Object.keys(WMMA))](c)),
  ldmatrix: warpWide(loadMatrices),
  movmatrix: warpWide(transposeMatrix),
};
