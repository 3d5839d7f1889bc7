// Prints the seconds of the fastest `generate` call on the square image in the standard input, for benches/interfaces.py.

import { buffer } from 'node:stream/consumers';

import { generate } from '../lib/index.js';
import { measureMilliseconds } from './timing.js';

const { side, sampleBytes, options, minSeconds } = JSON.parse(process.argv[2]);
const bytes = new Uint8Array(await buffer(process.stdin));
const image = { width: side, height: side, data: sampleBytes === 2 ? new Uint16Array(bytes.buffer) : bytes };
const runJob = () => generate(image, options);
// The first run compiles the module and grows its memory.
await runJob();
console.log((await measureMilliseconds(runJob, { minRunCount: 1, minDurationMs: 1000 * minSeconds })) / 1000);
