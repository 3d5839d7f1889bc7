// A temporary directory, the native program, and headless Chromium with a loopback server.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, mkdtempSync, readFileSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { brotliCompressSync, gzipSync } from 'node:zlib';

import puppeteer from 'puppeteer-core';
import { preview } from 'vite';

export const PACKAGE_DIRECTORY = join(import.meta.dirname, '..');
export const SAMPLE_DIRECTORY = join(PACKAGE_DIRECTORY, '../../samples');
const PROGRAM = process.env.NORMALSMITH ?? join(PACKAGE_DIRECTORY, '../../target/debug/normalsmith');

const temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'normalsmith-web-'));
after(() => temporaryDirectory.remove());

export function createDirectory() {
  return mkdtempSync(join(temporaryDirectory.path, 'test-'));
}

/** @param {string[]} args */
export function runProgram(args) {
  return execFileSync(PROGRAM, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });
}

/**
 * The files that the program writes on the CPU, by name.
 * @param {string} inputPath
 * @param {object} options
 */
export function generateExpectedFiles(inputPath, options) {
  const directory = createDirectory();
  const flags = Object.entries(options).map(([key, value]) => `--${key.replaceAll('_', '-')}${value === true ? '' : `=${value}`}`);
  runProgram([inputPath, '--backend=cpu', `--output=${directory}/`, ...flags]);
  return Object.fromEntries(readdirSync(directory).map((name) => [name, readFileSync(join(directory, name))]));
}

/**
 * @param {Record<string, Uint8Array>} actual
 * @param {Record<string, Uint8Array>} expected
 */
export function assertSameFiles(actual, expected) {
  assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort());
  for (const name of Object.keys(expected)) {
    assert.ok(Buffer.compare(actual[name], expected[name]) === 0, `the bytes of ${name} differ from the program's`);
  }
}

/**
 * The total size of the files in `directory`, each compressed as a static server would, in MB.
 * @param {string} directory
 */
export function measureCompressedSize(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = files.map((file) => readFileSync(join(file.parentPath, file.name)));
  const [gzip, brotli] = [gzipSync, brotliCompressSync].map((compress) => contents.reduce((sum, bytes) => sum + compress(bytes).length, 0) / 1e6);
  return { gzip, brotli };
}

/**
 * Serves `directory` below a path, where an absolute URL would fail, and starts a browser.
 * @param {string} directory
 * @param {string[]} browserArgs
 */
export async function openBrowser(directory, browserArgs = []) {
  await using resources = new AsyncDisposableStack();
  const server = await preview({
    configFile: false,
    appType: 'mpa',
    base: '/nested/path/',
    build: { outDir: directory },
    preview: { host: '127.0.0.1', port: 0 },
  });
  resources.defer(() => server.close());
  const browser = resources.use(
    await puppeteer.launch({
      executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
      pipe: true,
      protocolTimeout: 0,
      args: [
        '--use-angle=swiftshader',
        '--enable-unsafe-swiftshader',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
        // Chromium does not start its sandbox as root, as in a container.
        ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
        ...browserArgs,
      ],
    }),
  );
  const openResources = resources.move();
  return { browser, url: String(server.resolvedUrls?.local[0]), [Symbol.asyncDispose]: () => openResources.disposeAsync() };
}
