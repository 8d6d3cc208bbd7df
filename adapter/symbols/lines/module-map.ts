import { normalize } from 'node:path';
import type { DeviceFunction, Module, SourceLocation, Variable } from '../../../emulator/index';
import type { SourceLine } from '../api';
import { DebugInfo } from '../dwarf/info';
import { cached, lazy } from '../lazy';
import { FunctionMap } from './function-map';
import { realPath, sourcePath } from './paths';

/** The files, functions and debug information of one module. */
export class ModuleMap {
  readonly info: DebugInfo;
  readonly ptxPath: string;
  private readonly functions = new Map<DeviceFunction, FunctionMap>();
  private readonly paths = new Map<number, string>();
  private readonly realPaths = new Map<string, string>();

  constructor(
    readonly module: Module,
    private readonly mapPath: (path: string) => string,
    private readonly mapOf: (linked: Module) => ModuleMap,
  ) {
    this.info = new DebugInfo(module.ptx);
    this.ptxPath = normalize(module.ptx.name);
  }

  /** PTX with no `.loc` at all is its own source. */
  readonly hasLines = lazy(() => {
    return this.allFunctions().some(({ body }) => body.instructions.some(({ source }) => source));
  });

  functionOf(code: DeviceFunction): FunctionMap {
    return cached(this.functions, code, () => new FunctionMap(this, code));
  }

  /** Among modules that are linked, only the one that defines a variable knows its type. */
  definerOf(variable: Variable): ModuleMap {
    return this.mapOf(
      this.module.linked.find(({ ptx }) => ptx.variables.get(variable.name) === variable) ?? this.module,
    );
  }

  allFunctions(): FunctionMap[] {
    return Array.from(this.module.functions.values(), (code) => this.functionOf(code));
  }

  pathOf(file: number): string | undefined {
    const written = this.module.ptx.files.get(file);
    return written && cached(this.paths, file, () => this.mapPath(sourcePath(written, this.ptxPath)));
  }

  lineOf(location: SourceLocation | undefined): SourceLine | undefined {
    const path = location?.line ? this.pathOf(location.file) : undefined;
    return location && path ? { path, line: location.line, column: location.column } : undefined;
  }

  files(): string[] {
    const sources = [...this.module.ptx.files.keys()].flatMap((file) => this.pathOf(file) || []);
    return this.hasLines() ? [...new Set(sources)] : [this.ptxPath];
  }

  /** Whether one of this module's paths leads to the file with this real path. */
  leadsTo(path: string | undefined, real: string): boolean {
    return path !== undefined && cached(this.realPaths, path, () => realPath(path)) === real;
  }
}
