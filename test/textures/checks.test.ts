import assert from 'node:assert/strict';
import { bitsOf, NEAREST, RESULT, Rig, shapeOf } from './support/rig';

const FETCH = `tex.1d.v4.f32.f32 ${RESULT}, [%rd0, {%r0}];`;

for (const inspectable of [false, true]) {
  describe(`checks of textures on ${inspectable ? 'an inspectable' : 'a plain'} device`, () => {
    const rig = new Rig(inspectable, true);

    /** Only the first two of four texels have been written. */
    function halfWritten(sampler?: typeof NEAREST): number {
      const { address } = rig.device.memory.allocate(16, { unwritten: true })!;
      rig.device.memory.markWritten(address, 8);
      return rig.device.textures.create({ ...shapeOf([4], { sampler }), address });
    }

    function violations(statements: string, rows: number[][]): string[] {
      const launch = rig.launch(statements, rows);
      while (launch.run(1e6).kind !== 'finished');
      assert.equal(launch.failure, undefined);
      return launch.violations.map(({ kind, count, thread }) => `${kind} ${count} ${thread[0]}`);
    }

    it('finds an unwritten texel that has weight, and passes one that has none', () => {
      const handle = halfWritten({ ...NEAREST, filtersTexels: true });
      const at = (...places: number[]) => places.map((x) => [handle, bitsOf(x)]);
      assert.deepEqual(violations(FETCH, at(1, 1.75, 0, 3)), ['uninitialized-value 2 1']);
      assert.deepEqual(violations(FETCH, at(0, 1, 1.5)), []);
    });

    it('lets an unwritten texel be copied, but not be a coordinate', () => {
      const handle = halfWritten(NEAREST);
      const rows = [0, 3].map((x) => [handle, bitsOf(x)]);
      const again = `tex.1d.v4.f32.f32 ${RESULT}, [%rd0, {%r12}];`;
      assert.deepEqual(violations(FETCH, rows), []);
      assert.deepEqual(violations(FETCH + again, rows), ['uninitialized-value 1 1']);
      assert.deepEqual(violations(`${FETCH} setp.eq.u32 %p0, %id, 0; @%p0 ${again}`, rows), []);
    });

    it('counts a surface store as a write, and finds two threads that store to one texel', () => {
      const handle = halfWritten();
      const load = 'suld.b.1d.b32.trap {%r12}, [%rd0, {%r1}]; add.u32 %r12, %r12, 1;';
      assert.deepEqual(violations(load, [[handle, 0, 12]]), ['uninitialized-value 1 0']);
      assert.deepEqual(violations(`sust.p.1d.b32.trap [%rd0, {%r0}], {%id}; ${load}`, [[handle, 3, 12]]), []);
      const rows = Array.from({ length: 33 }, (_, lane) => [handle, lane % 32 ? -4 : 4]);
      assert.match(violations('sust.b.1d.b32.zero [%rd0, {%r0}], {%id};', rows).join(), /^data-race/);
    });
  });
}
