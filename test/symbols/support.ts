import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSymbols, type SourceFrame, type Value } from '../../adapter/symbols/index';
import { Device, lanesOf, parsePtx, type Dim3, type Launch, type Module, type Warp } from '../../emulator/index';
import { folderWith } from '../support/cli';
import { NVCC } from '../support/compiler';
import type { Mutator } from '../support/mutator';

export const BUILDS = {
  debug: ['-G', '-Xcicc', '--Xopt', '-Xcicc', '-opt-bisect-limit=1'],
  plain: ['-G'],
  optimised: ['-lineinfo'],
};

const device = new Device({ inspectable: true, print: () => undefined });
export const symbols = createSymbols(device);

export interface Stop {
  warp: Warp;
  lanes: number[];
  pc: number;
}

export interface Shape {
  grid?: Dim3;
  block?: Dim3;
  sharedBytes?: number;
}

/** The one kernel parameter of these tests points to this many bytes. Each `int` holds its own index. */
export const BUFFER_BYTES = 4000;

export class Program {
  constructor(
    readonly module: Module,
    readonly path: string,
    readonly source: string,
  ) {}

  /** The line that ends with the comment `// marker`. */
  line(marker: string): number {
    const index = this.source.split('\n').findIndex((line) => line.endsWith(`// ${marker}`));
    assert.notEqual(index, -1, `no line is marked ${marker}`);
    return index + 1;
  }

  places(marker: string) {
    return symbols.placesOfLine(this.module, this.path, this.line(marker));
  }

  /** Runs a kernel, and pauses at each arrival at one of the pcs. */
  *stops(
    kernel: string,
    pcs: readonly number[],
    { grid = [1, 1, 1], block = [32, 1, 1], sharedBytes = 0 }: Shape = {},
  ) {
    this.end();
    this.module.resetVariables();
    const code = [...this.module.functions.values()].find(({ name, ptx }) => ptx.isKernel && name.includes(kernel))!;
    const { address } = device.memory.allocate(BUFFER_BYTES, {})!;
    const indexes = Int32Array.from({ length: BUFFER_BYTES / 4 }, (_, i) => i);
    device.memory.bytes(address, BUFFER_BYTES)!.set(new Uint8Array(indexes.buffer));
    const parameters = new Uint8Array(code.parameterBytes);
    new DataView(parameters.buffer).setBigUint64(0, BigInt(address), true);
    for (const pc of pcs) device.traps.set(pc, (_, lanes) => lanes);
    traps = pcs;
    const launch = device.launch(code, { grid, block, sharedBytes }, parameters);
    running = launch;
    for (;;) {
      const outcome = launch.run(1_000_000);
      if (outcome.kind === 'finished') return void (running = undefined);
      if (outcome.kind === 'fault') assert.fail(outcome.fault.message);
      if (outcome.kind === 'unsupported') assert.fail(outcome.message);
      if (outcome.kind === 'trap')
        yield { warp: outcome.warp, pc: outcome.pc, lanes: lanesOf(outcome.lanes) } satisfies Stop;
    }
  }

  /** Runs a kernel to a marked line, and stays there. */
  stop(kernel: string, marker: string, shape?: Shape): Stop {
    const { value } = this.stops(kernel, this.places(marker)!.pcs, shape).next();
    assert.ok(value, `${marker} was never reached`);
    return value;
  }

  frame(kernel: string, marker: string, lane = 0, shape?: Shape): SourceFrame {
    return symbols.stack(this.stop(kernel, marker, shape).warp, lane)[0];
  }

  private end(): void {
    running?.abort();
    for (const pc of traps) device.traps.delete(pc);
  }
}

/** The device runs one launch at a time, whichever program it is from. */
let running: Launch | undefined;
let traps: readonly number[] = [];

export function compile(source: string, build: keyof typeof BUILDS = 'debug'): Program {
  const folder = folderWith({ 'a b é.cu': source });
  const [path, output] = [join(folder, 'a b é.cu'), join(folder, 'a.ptx')];
  execFileSync(NVCC!, [...BUILDS[build], '-w', '-arch=compute_89', '-ptx', path, '-o', output], { stdio: 'pipe' });
  return new Program(device.load(parsePtx(readFileSync(output, 'utf8'), output)), path, source);
}

/** The same program with some bytes of its DWARF replaced. */
export function damaged(program: Program, mutator: Mutator): Program {
  const { text, name } = program.module.ptx;
  return new Program(device.load(parsePtx(mutator.dwarf(text), name)), program.path, program.source);
}

export function load(ptx: string, path = '/project/hand.ptx'): Program {
  const text = `.version 8.5\n.target sm_89\n.address_size 64\n${ptx}`;
  return new Program(device.load(parsePtx(text, path)), path, text);
}

export const texts = (values: readonly Value[]) =>
  Object.fromEntries(values.map((value) => [value.name, value.text()]));

/** A seeded source of integers from 0 up to a limit. */
export function randomFrom(seed: number): (limit: number) => number {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}
