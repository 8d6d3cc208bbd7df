import { BFLOAT16, BOOL, CHAR, DOUBLE, FLOAT, HALF, integerType, UNSIGNED, vectorOf, VOID, type Type } from '../types';

const VECTOR_ELEMENTS = new Map<string, Type>([
  ...Object.entries({ char: 1, short: 2, int: 4, long: 8, longlong: 8 }).flatMap(([name, size]): [string, Type][] => [
    [name, integerType(size, true)],
    [`u${name}`, integerType(size, false)],
  ]),
  ...Object.entries({ float: FLOAT, double: DOUBLE }),
]);

const NAMED = new Map<string, Type>(
  Object.entries({
    ...{ void: VOID, bool: BOOL, char: CHAR, float: FLOAT, double: DOUBLE, dim3: vectorOf('dim3', UNSIGNED, 3) },
    ...{ half: HALF, __half: HALF, nv_bfloat16: BFLOAT16, __nv_bfloat16: BFLOAT16 },
    ...{ half2: vectorOf('__half2', HALF, 2), __half2: vectorOf('__half2', HALF, 2) },
    __nv_bfloat162: vectorOf('__nv_bfloat162', BFLOAT16, 2),
  }),
);

/** Its words may come in any order. */
function integerOfWords(name: string): Type | undefined {
  const words = name.split(' ');
  const rest = words.filter((word) => !word.endsWith('signed')).sort();
  const sizes: Record<string, number> = { '': 4, char: 1, short: 2, long: 8, 'long long': 8, __int128: 16 };
  const key = rest.join(' ').replace(/^int( (?=short|long)|$)/, '');
  const valid =
    Object.hasOwn(sizes, key) && /^((un)?signed)?$/.test(words.filter((word) => !rest.includes(word)).join());
  return valid ? { ...integerType(sizes[key], !words.includes('unsigned')), name } : undefined;
}

function integerOfTypedef(name: string): Type | undefined {
  const fixed = /^(u?)int(8|16|32|64)_t$/.exec(name);
  if (fixed) return { ...integerType(Number(fixed[2]) / 8, !fixed[1]), name };
  if (/^(size|uintptr|intptr|ptrdiff)_t$/.test(name)) return { ...integerType(8, /^[ip]/.test(name)), name };
  return name === 'uint' ? UNSIGNED : undefined;
}

/** The types that a cast can name in any program, whether or not its debug information has them. */
export function builtInType(written: string): Type | undefined {
  const name = written.replace(/^(cuda::)?std::/, '');
  const element = /[1-4]$/.test(name) ? VECTOR_ELEMENTS.get(name.slice(0, -1)) : undefined;
  if (element) return vectorOf(name, element, Number(name.at(-1)));
  return NAMED.get(name) ?? integerOfWords(name) ?? integerOfTypedef(name);
}
