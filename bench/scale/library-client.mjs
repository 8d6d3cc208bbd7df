// Plain JavaScript, so that no TypeScript loader adds to the figures.
import process from 'node:process';
import { launch } from 'warpstep';

const { attributes, lines } = JSON.parse(process.argv[2]);
const run = await launch(attributes);
for (const line of lines) run.setBreakpoint({ file: attributes.program, line });
process.exitCode = (await run.continue()).status ?? 1;
await run.close();
