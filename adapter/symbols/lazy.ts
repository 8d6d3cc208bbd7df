/** Computes a value on first use, and keeps it. */
export function lazy<T>(compute: () => T): () => T {
  let kept: { value: T } | undefined;
  return () => (kept ??= { value: compute() }).value;
}

interface Store<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The value under a key, which is computed and stored if there is none. */
export function cached<K, V>(store: Store<K, V>, key: K, compute: () => V): V {
  let value = store.get(key);
  if (value === undefined) store.set(key, (value = compute()));
  return value;
}
