// Compares the package's speed with the native program's on one thread. Only the package's time includes copying
// the input and the result, and allocating them.
// Usage: NORMALSMITH=path/to/release/normalsmith npm run bench -- IMAGE...
// `--no-liftoff` makes V8 optimize each function before its first call, and not in the background after it.

import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

import { convert, generate } from '../lib/index.js';
import { measureMilliseconds } from './timing.js';

/** @type {import('../lib/types.js').Options[]} */
const JOBS = [{}, { blur: 2 }, { bits: 16 }, { ext: 'dds' }, { maps: ['normal', 'orm'] }];
const MIN_RUN_COUNT = 5;
const MIN_DURATION_MS = 1000;
const PROGRAM = process.env.NORMALSMITH ?? 'normalsmith';

/**
 * @param {string} path
 * @param {string[]} flags
 * @returns {number}
 */
function measureNativeMilliseconds(path, flags) {
  const args = ['bench', '--json', '--backend=cpu', '--threads=1', `--seconds=${MIN_DURATION_MS / 1000}`, ...flags, path];
  return JSON.parse(execFileSync(PROGRAM, args, { encoding: 'utf8' })).min_ms;
}

using directory = mkdtempDisposableSync(join(tmpdir(), 'normalsmith-bench-'));
const rows = [];
for (const path of process.argv.slice(2)) {
  // Both sides get the same grey samples.
  const [file, heightPath] = [readFileSync(path), join(directory.path, 'input.png')];
  const { height } = await generate(file, { maps: 'height' });
  writeFileSync(heightPath, (await convert(file, 'input.png', { maps: 'height' })).data);
  for (const options of JOBS) {
    const flags = Object.entries(options).map(([key, value]) => `--${key}=${value}`);
    const wasm = await measureMilliseconds(() => generate(height, options), { minRunCount: MIN_RUN_COUNT, minDurationMs: MIN_DURATION_MS });
    const [native, baseline] = [flags, [...flags, '--vectors=baseline']].map((list) => measureNativeMilliseconds(heightPath, list));
    const numbers = { 'wasm ms': wasm, 'native ms': native, ratio: wasm / native, 'native 128-bit ms': baseline };
    const roundedNumbers = Object.entries(numbers).map(([key, value]) => [key, Number(value.toFixed(1))]);
    rows.push({ input: basename(path), options: flags.join(' '), ...Object.fromEntries(roundedNumbers) });
  }
}
console.table(rows);
