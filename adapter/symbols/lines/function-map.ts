import type { Body, DeviceFunction, SourceLocation } from '../../../emulator/index';
import type { CodeFrame, SourceLine } from '../api';
import { cursorAt } from '../dwarf/cursor';
import type { Block } from '../dwarf/info';
import { unlessDamaged } from '../dwarf/locations';
import { cached, lazy } from '../lazy';
import { displayName } from '../names';
import type { ModuleMap } from './module-map';

/** A function, or one inlined copy of a function. */
export class Instance {
  readonly name = lazy(() => displayName(this.symbol));

  constructor(
    readonly symbol: string,
    /** Where its definition begins, if that is known. */
    readonly firstLine: number | undefined,
  ) {}
}

/** One frame's view of an instruction. */
export class Level implements CodeFrame {
  constructor(
    readonly instance: Instance,
    readonly source: SourceLine | undefined,
    /** The blocks of this instance that hold the instruction, outermost first. */
    readonly blocks: readonly Block[],
  ) {}

  get name(): string {
    return this.instance.name();
  }
}

/** Maps the instructions of one function, by their index in its text, to lines and frames. */
export class FunctionMap {
  readonly body: Body;
  readonly instance: Instance;
  /** Undefined without DWARF. */
  readonly root = lazy(() => this.module.info.bodyOf(this.code.name, this.body));
  private readonly levels = new Map<number, Level[]>();
  private readonly instances = new Map<Block | string, Instance>();

  constructor(
    readonly module: ModuleMap,
    readonly code: DeviceFunction,
  ) {
    this.body = code.ptx.body;
    this.instance = new Instance(code.name, undefined);
  }

  /** Compilers give the prologue the line of the function's name, with column 0. */
  readonly bodyStart = lazy(() => {
    const { instructions } = this.body;
    const first = instructions.findIndex(({ source }) => source?.line && source.column);
    return Math.max(0, first);
  });

  lineAt(index: number): SourceLine | undefined {
    const instruction = this.body.instructions.at(index);
    if (this.module.hasLines()) return this.module.lineOf(instruction?.source);
    return {
      path: this.module.ptxPath,
      line: instruction?.line ?? this.body.endLine,
      column: instruction?.column ?? 0,
    };
  }

  /** Innermost first. */
  levelsAt(index: number): readonly Level[] {
    return cached(this.levels, index, () => {
      const root = this.root();
      const source = this.body.instructions.at(index)?.source;
      if (source?.inlinedAt) return this.levelsOfLocation(source);
      return root ? this.levelsOfBlocks(root, index) : [new Level(this.instance, this.lineAt(index), [])];
    });
  }

  /** Each inlined copy in the function, with its first instruction. */
  readonly inlinedCopies = lazy(() => {
    const starts = new Map<Instance, number>();
    this.body.instructions.forEach(({ source }, index, all) => {
      if (!source || source === all[index - 1]?.source) return;
      for (const { instance } of this.levelsAt(index).slice(0, -1)) cached(starts, instance, () => index);
    });
    return starts;
  });

  readonly backwardJumps = lazy(() =>
    this.body.instructions.flatMap(({ operands: [target] }, jump) =>
      target?.kind === 'label' && target.index <= jump ? { test: target.index, jump } : [],
    ),
  );

  /** The first pc at or after an instruction. This lays the function out. */
  pcFrom(index: number): number {
    for (let i = index; i < this.body.instructions.length; i++) {
      const pc = this.code.pcOf(i);
      if (pc !== undefined) return pc;
    }
    return this.code.entry;
  }

  private levelsOfBlocks(root: Block, index: number): Level[] {
    const levels: Level[] = [];
    let { instance } = this;
    let blocks: Block[] = [];
    const holds = ({ start, end }: Block): boolean => start <= index && index < end;
    for (let block: Block | undefined = root; block; block = block.children.find(holds)) {
      const { inlined } = block;
      if (inlined) {
        levels.unshift(new Level(instance, this.module.lineOf(inlined.call), blocks));
        instance = cached(this.instances, block, () => new Instance(inlined.symbol, inlined.firstLine));
        blocks = [];
      }
      blocks.push(block);
    }
    return [new Level(instance, this.lineAt(index), blocks), ...levels];
  }

  private levelsOfLocation(location: SourceLocation): Level[] {
    const chain = [location];
    while (chain[0].inlinedAt) chain.unshift(chain[0].inlinedAt);
    let calls = '';
    const levels = chain.map((link) => {
      const key = `${calls} ${link.functionName?.label} ${link.functionName?.offset}`;
      const instance = link.inlinedAt ? cached(this.instances, key, () => this.inlinedInstance(link)) : this.instance;
      calls += ` ${link.file}:${link.line}:${link.column}`;
      return new Level(instance, this.module.lineOf(link), []);
    });
    return levels.reverse();
  }

  private inlinedInstance({ functionName }: SourceLocation): Instance {
    const { label = '', offset = 0 } = functionName ?? {};
    const symbol = unlessDamaged(() => {
      const strings = this.code.module.ptx.section('.debug_str');
      return cursorAt(strings, (strings?.labels.get(label) ?? 0) + offset).string();
    });
    return new Instance(symbol ?? '?', undefined);
  }
}
