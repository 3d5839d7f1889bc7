// Builds the npm package into build/package, and the page into build/site.
// Usage: node scripts/build.js [package] [page] [--CARGO-FLAG...]

import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

import { formatOptionTypes } from './option-types.js';

const TARGET = 'wasm32-unknown-unknown';
const PROFILE = 'web';
const CARGO = process.env.CARGO ?? 'cargo';
const CARGO_FLAGS = ['--locked', ...process.argv.slice(2).filter((argument) => argument.startsWith('--'))];

process.chdir(join(import.meta.dirname, '..'));
const targetDirectory = resolve('../..', process.env.CARGO_TARGET_DIR ?? 'target');

/**
 * @param {string} program
 * @param {string[]} args
 */
function runCommand(program, args) {
  execFileSync(program, args, { stdio: 'inherit', env: { ...process.env, CARGO_TARGET_DIR: targetDirectory } });
}

/**
 * Compiles a module, and writes it with its JavaScript glue to `directory`.
 * @param {{ cargoArgs: string, artifact: string, directory: string, stem: string }} module
 */
function buildModule({ cargoArgs, artifact, directory, stem }) {
  runCommand(CARGO, [...`build --profile ${PROFILE} --target ${TARGET} ${cargoArgs}`.split(' '), ...CARGO_FLAGS]);
  const bindgenArgs = ['--target-dir', join(targetDirectory, 'bindgen'), '--', join(targetDirectory, TARGET, PROFILE, artifact)];
  runCommand(CARGO, ['run', ...CARGO_FLAGS, '--manifest-path', 'bindgen/Cargo.toml', ...bindgenArgs, directory, stem]);
}

/** @param {string} directory */
function printSizes(directory) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = entries.map((entry) => readFileSync(join(entry.parentPath, entry.name)));
  const formatTotal = (/** @type {(bytes: Buffer) => Buffer} */ compress) =>
    `${(contents.reduce((sum, bytes) => sum + compress(bytes).length, 0) / 1e6).toFixed(2)} MB`;
  console.log(`${directory}: ${formatTotal((bytes) => bytes)}, ${formatTotal(gzipSync)} with gzip`);
}

async function buildPackage() {
  const directory = 'build/package';
  const cargoArgs = '--package normalsmith-web';
  buildModule({ cargoArgs, artifact: 'normalsmith_web.wasm', directory, stem: 'normalsmith' });
  const { initSync, describeOptions } = await import('../build/package/normalsmith.js');
  initSync({ module: readFileSync(join(directory, 'normalsmith_bg.wasm')) });
  writeFileSync(join(directory, 'options.d.ts'), formatOptionTypes(JSON.parse(describeOptions())));
  for (const name of ['LICENSE-APACHE', 'LICENSE-MIT']) copyFileSync(join('../..', name), join(directory, name));
  printSizes(directory);
}

async function buildPage() {
  const cargoArgs = '--package normalsmith --bin normalsmith-studio --no-default-features --features studio-web';
  buildModule({ cargoArgs, artifact: 'normalsmith-studio.wasm', directory: 'build/studio', stem: 'studio' });
  await (await import('vite')).build();
  printSizes('build/site');
}

if (process.argv.includes('package')) await buildPackage();
if (process.argv.includes('page')) await buildPage();
