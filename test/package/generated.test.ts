import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseAttributes } from '../../adapter/engine/attributes';
import { SNIPPETS } from '../../scripts/attributes';
import { generatedFiles } from '../../scripts/generate';

describe("files generated from the code's tables", () => {
  it('are up to date', async () => {
    for (const { path, text } of await generatedFiles()) {
      const found = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
      assert.ok(found === text, `${basename(path)} is stale. Run: npm run generate`);
    }
  });

  for (const { label, attributes } of SNIPPETS) {
    it(`offer a snippet "${label}" that the adapter accepts`, () => {
      assert.deepEqual(parseAttributes(attributes).program, [attributes.program]);
    });
  }
});
