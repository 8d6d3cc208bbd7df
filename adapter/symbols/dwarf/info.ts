import type { Body, PtxModule } from '../../../emulator/index';
import { lazy } from '../lazy';
import { lastName, withoutSpaces } from '../names';
import type { IntegerType, Type } from '../types';
import { AT, TAG } from './constants';
import { readEntries, type Entry } from './entries';
import { locationOf, unlessDamaged, type Location } from './locations';
import { typeOf } from './type-reader';

export interface Declaration {
  readonly name: string;
  readonly type: () => Type;
  readonly parameter: boolean;
  /** Whether it is `const` or a reference, so that it keeps its first value. */
  readonly fixed: boolean;
  readonly file: number | undefined;
  readonly line: number;
  readonly location: Location | undefined;
}

/** A function's body, a lexical block or an inlined call. It spans instructions from `start` up to `end`. */
export interface Block {
  readonly start: number;
  readonly end: number;
  readonly declarations: () => readonly Declaration[];
  readonly children: readonly Block[];
  readonly inlined?: InlinedCall;
}

export interface InlinedCall {
  readonly symbol: string;
  /** Where the inlined function's definition begins. */
  readonly firstLine: number | undefined;
  readonly call: { readonly file: number; readonly line: number; readonly column: number };
}

/** What nvcc makes for range-based loops and the like. */
const TEMPORARY = /^__T\d+$/;
const FIXED_TYPES: readonly number[] = [TAG.const, TAG.reference, TAG.rvalueReference];
const NAMED_TYPES: readonly number[] = [TAG.struct, TAG.class, TAG.union, TAG.enumeration, TAG.typedef];

/** The DWARF of one module. Each index is built when it is first needed. */
export class DebugInfo {
  private readonly entries = lazy(() => unlessDamaged(() => readEntries(this.ptx)) ?? []);

  private readonly subprograms = lazy(() => {
    const defined = this.tagged(TAG.subprogram).filter((entry) => entry.label(AT.lowPc));
    return new Map(defined.map((entry) => [entry.linkageName ?? entry.name, entry]));
  });

  /** Variables that live outside any stack, by PTX name. */
  private readonly statics = lazy(() => {
    const statics = new Map<string, Entry>();
    for (const entry of this.tagged(TAG.variable)) {
      const location = locationOf(entry, this.ptx);
      if (location?.kind === 'memory') statics.set(location.symbol, entry);
    }
    return statics;
  });

  private readonly namedTypes = lazy(() => {
    const named = new Map<string, Entry[]>();
    for (const entry of this.entries()) {
      if (!NAMED_TYPES.includes(entry.tag) || !entry.name) continue;
      const key = withoutSpaces(lastName(entry.name));
      if (!named.get(key)?.push(entry)) named.set(key, [entry]);
    }
    return named;
  });

  readonly enums = lazy(() =>
    this.tagged(TAG.enumeration)
      .map(typeOf)
      .filter((type): type is IntegerType => type.kind === 'integer'),
  );

  constructor(private readonly ptx: PtxModule) {}

  bodyOf(symbol: string, body: Body): Block | undefined {
    const entry = this.subprograms().get(symbol);
    return entry && this.block(entry, body, 0, body.instructions.length);
  }

  staticType(symbol: string): Type | undefined {
    const entry = this.statics().get(symbol);
    return entry && typeOf(entry.type);
  }

  /** nvcc leaves namespaces out of the names of types, so one name can have several. */
  typesNamed(name: string): Type[] {
    return (this.namedTypes().get(withoutSpaces(lastName(name))) ?? []).map(typeOf);
  }

  private tagged(tag: number): Entry[] {
    return this.entries().filter((entry) => entry.tag === tag);
  }

  private block(entry: Entry, body: Body, start: number, end: number): Block {
    const indexOf = (child: Entry, bound: number): number | undefined =>
      body.labels.get(child.label(bound) ?? '')?.index;
    const children = entry.children.flatMap((child) => {
      if (child.tag !== TAG.block && child.tag !== TAG.inlined) return [];
      const [low, high] = [indexOf(child, AT.lowPc), indexOf(child, AT.highPc)];
      return low === undefined || high === undefined ? [] : this.block(child, body, low, high);
    });
    const declarations = lazy(() => entry.children.flatMap((child) => this.declaration(child)));
    return { start, end, declarations, children, inlined: entry.tag === TAG.inlined ? inlinedCall(entry) : undefined };
  }

  private declaration(entry: Entry): Declaration[] {
    const parameter = entry.tag === TAG.parameter;
    if ((!parameter && entry.tag !== TAG.variable) || !entry.name || TEMPORARY.test(entry.name)) return [];
    const [file, line] = [entry.number(AT.declFile), entry.number(AT.declLine) ?? 0];
    const location = locationOf(entry, this.ptx);
    const fixed = FIXED_TYPES.includes(entry.type?.tag ?? 0);
    return [{ name: lastName(entry.name), type: () => typeOf(entry.type), parameter, fixed, file, line, location }];
  }
}

function inlinedCall(entry: Entry): InlinedCall {
  return {
    symbol: entry.linkageName ?? entry.name ?? '?',
    firstLine: entry.number(AT.declLine),
    call: { file: entry.number(AT.callFile) ?? 0, line: entry.number(AT.callLine) ?? 0, column: 0 },
  };
}
