import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { Device, lanesOf, parsePtx, type Launch } from '../../emulator/index';
import { entry, HEADER } from '../support/kernel';
import { Random } from '../support/random';
import { randomProgram, toPtx } from './random-flow';

/** Uses the heap, shared memory, a barrier and a shuffle, and reads memory that was never written. */
const HEAP = `.extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);
  ${entry(
    ['out'],
    `.shared .u32 tile[64]; mad.lo.u32 %r3, %r2, 4, tile; mad.wide.u32 %rd2, %id, 8, %out;
    call (%rd1), malloc, (24); ld.u32 %r4, [%rd2]; st.u32 [%rd1], %r4; ld.u32 %r6, [%rd1+8]; st.u32 [%rd2+4], %r6;
    st.shared.u32 [%r3], %r4; bar.sync 0; ld.shared.u32 %r5, [tile+20]; shfl.sync.bfly.b32 %r4, %r4, 1, 31, -1;
    add.u32 %r4, %r4, %r5; st.u32 [%rd2], %r4; and.b32 %r7, %id, 1; setp.eq.u32 %p1, %r7, 0; @%p1 call free, (%rd1);`,
  )}`;

const SHAPE = { grid: [2, 1, 1], block: [40, 1, 1], sharedBytes: 0 } as const;

function setUp(historyBytes = 2 ** 28) {
  const device = new Device({ inspectable: true, checks: true, historyBytes, print() {} });
  const load = (ptx: string) => device.load(parsePtx(HEADER + ptx, 'test.ptx')).functions.get('test')!;
  const buffer = device.memory.allocate(640, { zeroed: true })!;
  const start = (kernel: ReturnType<typeof load>, shape: Launch['shape'] = SHAPE) =>
    device.launch(kernel, shape, new Uint8Array(BigUint64Array.of(BigInt(buffer.address)).buffer));
  const word = () => new Int32Array(device.memory.bytes(buffer.address, 4)!.slice().buffer)[0];
  return { device, history: device.history!, load, buffer, start, word };
}

function finish(launch: Launch): void {
  while (launch.run(1e6).kind !== 'finished');
}

/** All memory, what of it is written, and every register of every call of every resident thread. */
function stateOf(device: Device): string {
  const hash = createHash('sha1');
  const { memory } = device;
  for (const { address, size } of [...memory.allocations()].sort((a, b) => a.address - b.address)) {
    hash.update(JSON.stringify([address, memory.unwritten(address, size)])).update(memory.bytes(address, size)!);
  }
  const launch = device.history!.launch!;
  for (const warp of launch.blocks.flatMap((block) => block.warps)) {
    hash.update(JSON.stringify(warp.groups.map(({ pc, lanes, waitsFor }) => [pc, lanes, waitsFor])));
    for (const { address, declaration } of launch.kernel.sharedVariables)
      hash.update(warp.read(0, address, declaration.size)!);
    for (const frame of lanesOf(warp.live).flatMap((lane) => warp.frames(lane))) {
      hash.update(frame.function.ptx.body.registers.map((register) => frame.register(register)).join());
    }
  }
  return hash.digest('hex');
}

describe('history', () => {
  for (const seed of [1, 2, 3, 4]) {
    it(`has at each position of a random walk the state of a straight run (${seed})`, () => {
      const random = new Random(`walk ${seed}`);
      const { device, history, load, buffer, start } = setUp();
      const kernels = [load(toPtx(randomProgram(random))), load(HEAP), load(toPtx(randomProgram(random)))];
      const states = new Map<number, string>();
      for (const kernel of [...kernels, kernels[1]]) {
        const scrap = device.memory.allocate(1000, { unwritten: true })!;
        device.memory.write(buffer.address + 8 * random.below(80), Uint8Array.of(random.word()));
        const launch = start(kernel);
        for (let kind = ''; kind !== 'finished'; { kind } = launch.run(1 + random.below(40))) {
          if (launch.current && random.below(2) === 0) states.set(device.clock, stateOf(device));
          if (random.below(20) === 0) history.checkpoint();
          // A visit to the past leaves no trace in the launch that is under way.
          if (random.below(30) === 0) assert.ok(history.seek(random.below(device.clock + 1)) && history.seek(Infinity));
        }
        device.memory.free(scrap);
      }
      const [times, end, last] = [[...states.keys()], device.clock, device.memory.bytes(buffer.address, 640)!.slice()];
      assert.ok(times.length > 10);
      for (let move = 0; move < 60; move++) {
        const time = random.pick(times);
        if (history.inPast && time > device.clock) while (history.run(50, undefined, time).kind !== 'reached');
        else while (!history.seek(time, 100));
        // A run reaches the end of one launch before it reaches the start of the next.
        if (history.launch!.end === time) history.seek(time);
        assert.equal(device.clock, time);
        assert.equal(stateOf(device), states.get(time));
      }
      while (history.run(1000).kind !== 'present');
      assert.deepEqual([device.clock, device.memory.bytes(buffer.address, 640)], [end, last]);
    });
  }

  const COUNT = entry(
    ['out'],
    'mov.u32 %r3, 0; more: red.add.u32 [%out], 1; add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 100; @%p1 bra more;',
  );
  const ONE = { ...SHAPE, grid: [1, 1, 1], block: [1, 1, 1] } as const;

  it('stops at the same violation again, and counts it once', () => {
    const { history, load, start, device } = setUp();
    const launch = start(load(entry(['out'], 'st.u32 [%out], %id;')));
    finish(launch);
    const [{ time, count }] = launch.violations;
    history.seek(0);
    assert.deepEqual([history.run(1e6).kind, device.clock, history.run(1e6).kind], ['violation', time, 'present']);
    assert.deepEqual(
      launch.violations.map((violation) => violation.count),
      [count],
    );
  });

  it('starts a new future from a change inside the running launch, and replays that', () => {
    const { history, load, start, buffer, word } = setUp();
    const launch = start(load(COUNT), ONE);
    launch.run(300);
    history.seek(100);
    const before = word();
    assert.ok(launch.current!.write(0, buffer.address, new Uint8Array(Int32Array.of(1000).buffer)));
    assert.ok(!history.inPast);
    finish(launch);
    assert.equal(word(), 1100 - before);
    history.seek(99);
    assert.ok(word() <= before);
    assert.equal(history.run(1e6, undefined, 300).kind, 'reached');
    assert.equal(word(), 1050);
    assert.ok(!launch.current!.write(0, buffer.address, Uint8Array.of(1)));
    assert.match(history.frozenBecause!, /already seen/);
  });

  it('stays inside its budget by dropping the oldest launches', () => {
    const { history, load, start, word } = setUp(2 ** 20);
    const kernel = load(COUNT);
    for (let i = 0; i < 2000; i++) {
      finish(start(kernel, ONE));
      assert.ok(history.bytes <= 2 ** 20);
    }
    history.seek(0);
    assert.ok(history.launch!.id > 1);
    assert.equal(word(), 100 * (history.launch!.id - 1));
  });

  it('keeps what is left intact while it records into the buffers of what it has dropped', () => {
    const { device, history, load } = setUp(2 ** 20);
    const size = 100 * 256 * 4;
    const { address } = device.memory.allocate(size, { zeroed: true })!;
    const kernel = load(
      entry(['out'], 'mad.wide.u32 %rd2, %id, 4, %out; ld.u32 %r4, [%rd2]; add.u32 %r4, %r4, %id; st.u32 [%rd2], %r4;'),
    );
    const shape = { grid: [100, 1, 1], block: [256, 1, 1], sharedBytes: 0 } as const;
    const parameters = new Uint8Array(BigUint64Array.of(BigInt(address)).buffer);
    for (let i = 0; i < 40; i++) finish(device.launch(kernel, shape, parameters));
    const kept = history.launches().filter(({ start }) => start >= history.oldest);
    assert.ok(kept.length > 1 && kept.length < 10);
    for (const { id, start } of kept.reverse()) {
      history.seek(start);
      const words = new Int32Array(device.memory.bytes(address, size)!.slice().buffer);
      assert.ok(words.every((word, i) => word === i * (id - 1)));
    }
  });

  it('restores a sweep through memory, as checkpoints thin out behind and ahead', () => {
    const { device, history, load } = setUp(2 ** 22);
    const [blocks, size] = [400, 400 * 64 * 4];
    const { address } = device.memory.allocate(size, { zeroed: true, unwritten: true })!;
    const kernel = load(entry(['out'], 'mad.wide.u32 %rd2, %id, 4, %out; not.b32 %r4, %id; st.u32 [%rd2], %r4;'));
    const shape = { grid: [blocks, 1, 1], block: [64, 1, 1], sharedBytes: 0 } as const;
    const launch = device.launch(kernel, shape, new Uint8Array(BigUint64Array.of(BigInt(address)).buffer));
    while (launch.run(40).kind === 'fuel') history.checkpoint();
    const random = new Random('sweep');
    for (let move = 0; move < 120; move++) {
      history.seek(random.below(history.present));
      history.checkpoint();
      const words = new Int32Array(device.memory.bytes(address, size)!.slice().buffer);
      const written = (device.memory.unwritten(address, size)[0]?.address ?? address + size) - address;
      assert.ok(Math.abs(written / 256 - launch.finishedBlocks) <= 1);
      assert.ok(words.every((word, i) => word === (4 * i < written ? ~i : 0)));
    }
    assert.equal(history.oldest, 0);
  });

  it('thins the checkpoints of a long launch, and still reaches its start', () => {
    const { history, load, start, word } = setUp(2 ** 21);
    const launch = start(load(COUNT.replace('100', '20000')), ONE);
    while (launch.run(100).kind === 'fuel') history.checkpoint();
    assert.ok(history.bytes <= 2 ** 21);
    const seen = [0, 40_000, 20_000].map((time) => (history.seek(time + 50), word()));
    assert.deepEqual(seen, [seen[0], seen[0] + 10_000, seen[0] + 5000]);
  });
});
