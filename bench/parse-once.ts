// Times one parse in a process of its own, as cold as a user's.
import { readFileSync } from 'node:fs';
import { parsePtx } from '../emulator/index';

const text = readFileSync(process.argv[2], 'utf8');
const start = performance.now();
const { functions } = parsePtx(text, process.argv[2]);
const milliseconds = performance.now() - start;
const instructions = [...functions.values()].reduce((total, { body }) => total + (body?.instructions.length ?? 0), 0);
console.log(JSON.stringify({ milliseconds, instructions }));
