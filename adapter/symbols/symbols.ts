import type { Device, DeviceFunction, Frame, Module, Warp } from '../../emulator/index';
import type { CodeFrame, SourceLine, Symbols } from './api';
import { compileCondition } from './expression/condition';
import { Thread } from './expression/thread';
import { LaneFrame, type StackOf } from './frame';
import { cached } from './lazy';
import type { FunctionMap } from './lines/function-map';
import { ModuleMap } from './lines/module-map';
import { placesOfFunction, placesOfLine } from './lines/places';
import { holderOf, localArraysOf } from './scope/holders';
import type { Site } from './scope/locals';
import { Scope } from './scope/scope';
import { partsOf } from './values/parts';
import { valueAt } from './values/path';
import { ScopeView } from './viewpoint';

/** `mapPath` turns a path in the debug information into one on this machine. */
export function createSymbols(device: Device, mapPath = (path: string): string => path): Symbols {
  const modules = new WeakMap<Module, ModuleMap>();
  const moduleOf = (module: Module): ModuleMap =>
    cached(modules, module, () => new ModuleMap(module, mapPath, moduleOf));
  const functionOf = (code: DeviceFunction): FunctionMap => moduleOf(code.module).functionOf(code);

  function locate(pc: number): { code: FunctionMap; index: number } {
    const place = device.locate(pc);
    return { code: functionOf(place.function), index: place.index };
  }

  function sitesAt(pc: number): Site[] {
    const { code, index } = locate(pc);
    return code.levelsAt(index).map((level) => ({ code, pc, index, level }));
  }

  /** The frames of one stop share the stacks of their warp. Lanes at `moved.from` are shown at `moved.to`. */
  function stacksOf(warp: Warp, moved?: { from: number; to: number }): StackOf {
    const stacks = new Map<number, LaneFrame[]>();
    const expand = (frame: Frame, depth: number): LaneFrame[] => {
      const shown = depth === 0 && frame.pc === moved?.from ? moved.to : frame.pc;
      return sitesAt(shown).map((site) => new LaneFrame(device.memory, frame, { ...site, pc: frame.pc }, stackOf));
    };
    const stackOf: StackOf = (lane) => cached(stacks, lane, () => warp.frames(lane).flatMap(expand));
    return stackOf;
  }

  return {
    lineAt(pc): SourceLine | undefined {
      const { code, index } = locate(pc);
      return code.lineAt(index);
    },
    framesAt(pc): readonly CodeFrame[] {
      const { code, index } = locate(pc);
      return code.levelsAt(index);
    },
    inPrologue(pc): boolean {
      const { code, index } = locate(pc);
      return index < code.bodyStart();
    },
    bodyStart: (code) => functionOf(code).pcFrom(functionOf(code).bodyStart()),
    files: (module) => moduleOf(module).files(),
    placesOfLine: (module, path, line) => placesOfLine(moduleOf(module), path, line),
    placesOfFunction: (module, name) => placesOfFunction(moduleOf(module), name),
    stack(warp, lane, pc): LaneFrame[] {
      const from = warp.frames(lane).at(0)?.pc;
      return [...stacksOf(warp, from === undefined || pc === undefined ? undefined : { from, to: pc })(lane)];
    },
    condition(text, pc): (warp: Warp, lanes: number) => number {
      const [site] = sitesAt(pc);
      return compileCondition(text, new Scope([site.code.module], site), device.memory);
    },
    valueAt: (warp, lane, address, size) => valueAt(stacksOf(warp)(lane), address, size),
    partsOf: (name, type, start, end) => partsOf(new Thread(device.memory, undefined, 0), name, type, start, end),
    localArrays: (code) => localArraysOf(functionOf(code)),
    holderOf: (launch, stack, object, address) =>
      holderOf(
        launch,
        stack.map((pc) => locate(pc).code),
        object,
        address,
      ),
    outside: (loaded) => new ScopeView(new Thread(device.memory, undefined, 0), new Scope(loaded.map(moduleOf))),
  };
}
