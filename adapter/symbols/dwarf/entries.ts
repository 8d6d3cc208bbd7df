import type { PtxModule, Relocation, Section } from '../../../emulator/index';
import { AT, FORM } from './constants';
import { Cursor, cursorAt, DwarfError } from './cursor';

interface Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  readonly attributes: readonly { readonly name: number; readonly form: number }[];
}

interface Unit {
  readonly ptx: PtxModule;
  readonly offset: number;
  /** Of the whole section, by offset. */
  readonly entries: Map<number, Entry>;
}

type Attribute = number | bigint | string | Relocation | Cursor;

/** How many origins and specifications to follow: real chains have two links, and damaged ones may loop. */
const MAX_LINKS = 4;
const MAX_DEPTH = 1000;

/** A debugging information entry. Most are never looked at, so attributes are decoded when asked for. */
export class Entry {
  readonly children: Entry[] = [];
  readonly tag: number;

  constructor(
    private readonly unit: Unit,
    private readonly abbreviation: Abbreviation,
    private readonly section: Section,
    private readonly start: number,
  ) {
    this.tag = abbreviation.tag;
  }

  own(attribute: number): Attribute | undefined {
    if (!this.abbreviation.attributes.some(({ name }) => name === attribute)) return undefined;
    const cursor = new Cursor(this.section, this.start);
    for (const { name, form } of this.abbreviation.attributes) {
      if (name === attribute) return readAttribute(cursor, form, this.unit);
      skipAttribute(cursor, form, this.unit);
    }
    return undefined;
  }

  /** Also looks in the entry that this one is a copy or the definition of. */
  get(attribute: number, links = MAX_LINKS): Attribute | undefined {
    const value = this.own(attribute);
    if (value !== undefined || links === 0) return value;
    return this.entryAt(this.own(AT.abstractOrigin) ?? this.own(AT.specification))?.get(attribute, links - 1);
  }

  number(attribute: number): number | undefined {
    const value = this.get(attribute);
    return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
  }

  string(attribute: number): string | undefined {
    const value = this.get(attribute);
    return typeof value === 'string' ? value : undefined;
  }

  get name(): string | undefined {
    return this.string(AT.name);
  }

  get linkageName(): string | undefined {
    return this.string(AT.mipsLinkageName) ?? this.string(AT.linkageName);
  }

  get type(): Entry | undefined {
    return this.entryAt(this.get(AT.type));
  }

  /** The label of code that an attribute names. */
  label(attribute: number): string | undefined {
    const value = this.own(attribute);
    return typeof value === 'object' && 'symbol' in value ? value.symbol : undefined;
  }

  private entryAt(offset: Attribute | undefined): Entry | undefined {
    return typeof offset === 'number' ? this.unit.entries.get(offset) : undefined;
  }
}

function readAttribute(cursor: Cursor, form: number, unit: Unit): Attribute {
  switch (form) {
    case FORM.flagPresent:
      return 1;
    case FORM.flag:
    case FORM.data1:
      return cursor.byte();
    case FORM.data2:
      return cursor.unsigned(2);
    case FORM.data4:
    case FORM.secOffset:
      return cursor.relocatable(4);
    case FORM.data8:
      return BigInt(cursor.unsigned(4)) | (BigInt(cursor.unsigned(4)) << 32n);
    case FORM.addr:
      return cursor.relocatable(8);
    case FORM.sdata:
    case FORM.udata:
      return cursor.bigLeb(form === FORM.sdata);
    case FORM.string:
      return cursor.string();
    case FORM.strp:
      return cursorAt(unit.ptx.section('.debug_str'), cursor.relocatable(4)).string();
    case FORM.ref4:
      return unit.offset + cursor.unsigned(4);
    case FORM.refAddr:
      return cursorAt(cursor.section, cursor.relocatable(8)).offset;
    case FORM.block1:
      return cursor.take(cursor.byte());
    case FORM.block2:
      return cursor.take(cursor.unsigned(2));
    case FORM.block4:
      return cursor.take(cursor.unsigned(4));
    case FORM.block:
    case FORM.exprloc:
      return cursor.take(cursor.leb());
    default:
      throw new DwarfError(`form ${form} is unknown`);
  }
}

function skipAttribute(cursor: Cursor, form: number, unit: Unit): void {
  if (form === FORM.string) while (cursor.byte() !== 0);
  else readAttribute(cursor, form, unit);
}

function readAbbreviations(cursor: Cursor): Map<number, Abbreviation> {
  const abbreviations = new Map<number, Abbreviation>();
  for (let code = cursor.leb(); code !== 0; code = cursor.leb()) {
    const [tag, hasChildren] = [cursor.leb(), cursor.byte() !== 0];
    const attributes = [];
    for (let name = cursor.leb(), form = cursor.leb(); name !== 0; name = cursor.leb(), form = cursor.leb())
      attributes.push({ name, form });
    abbreviations.set(code, { tag, hasChildren, attributes });
  }
  return abbreviations;
}

function readUnit(cursor: Cursor, unit: Unit): void {
  const version = cursor.unsigned(2);
  if (version > 4) throw new DwarfError(`version ${version} is unknown`);
  const abbreviations = readAbbreviations(cursorAt(unit.ptx.section('.debug_abbrev'), cursor.relocatable(4)));
  if (cursor.byte() !== 8) throw new DwarfError('addresses are not 64 bits wide');
  const parents: Entry[] = [];
  while (!cursor.done) {
    const { offset } = cursor;
    const code = cursor.leb();
    if (code === 0) {
      parents.pop();
      continue;
    }
    const abbreviation = abbreviations.get(code);
    if (!abbreviation || parents.length > MAX_DEPTH) throw new DwarfError(`the entry at ${offset} is damaged`);
    const entry = new Entry(unit, abbreviation, cursor.section, cursor.offset);
    for (const { form } of abbreviation.attributes) skipAttribute(cursor, form, unit);
    unit.entries.set(offset, entry);
    parents.at(-1)?.children.push(entry);
    if (abbreviation.hasChildren) parents.push(entry);
  }
}

/** Every entry of `.debug_info`, at any depth. Throws `DwarfError` or `PtxError`. */
export function readEntries(ptx: PtxModule): Entry[] {
  const section = ptx.section('.debug_info');
  if (!section) return [];
  const entries = new Map<number, Entry>();
  for (const cursor = new Cursor(section); !cursor.done;) {
    const unit = { ptx, offset: cursor.offset, entries };
    readUnit(cursor.take(cursor.unsigned(4)), unit);
  }
  return [...entries.values()];
}
