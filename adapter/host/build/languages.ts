import { extname } from 'node:path';

const LANGUAGES = new Map(Object.entries({ '.cu': 'cu', '.cpp': 'c++', '.cc': 'c++', '.cxx': 'c++', '.c': 'c' }));

/** For messages. */
export const SOURCE_EXTENSIONS = [...LANGUAGES.keys()].join(', ');

/** What nvcc's `-x` calls the language of a source file. */
export function languageOf(path: string): string | undefined {
  const extension = extname(path);
  return extension === '.C' ? 'c++' : LANGUAGES.get(extension.toLowerCase());
}
